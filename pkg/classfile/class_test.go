package classfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/fixture"
)

const sample = `
-- module-info.java --
module m { requires java.sql; exports p to java.sql; opens p; uses Runnable; provides Runnable with p.Task, p.Task.Other; }
-- p/Task.java --
package p;
import java.lang.annotation.*;
public class Task implements Runnable {
	static final long BIG = 1L << 40;
	static final float HALF = 0.5f;
	static final String TEXT = "a\0\uD83D\uDE00\u4e2d";
	public static class Other extends Task {}
	public void run() { new Object() {}; Runnable r = Task::new; int n = 0; n += 1000; }
	/** @deprecated */
	@Mark(names = {"x", "y"}, policy = RetentionPolicy.CLASS, type = int[].class, inner = @Retention(RetentionPolicy.SOURCE))
	<T> void marked(int plain, @Mark @Deprecated T t) throws java.io.IOException {}
}
@interface Mark { int size() default 7; String[] names() default {}; RetentionPolicy policy() default RetentionPolicy.CLASS;
	Class<?> type() default void.class; Retention inner() default @Retention(RetentionPolicy.CLASS); }
sealed interface Shape permits Box {}
record Box<T>(T content, int size) implements Shape {}
`

func parseFile(t *testing.T, dir, name string) *classfile.Class {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name+".class"))
	fixture.Check(t, err)
	c := new(classfile.Class)
	fixture.Check(t, c.Parse(data))
	return c
}

func member(t *testing.T, c *classfile.Class, members []classfile.Member, name string) *classfile.Member {
	t.Helper()
	for i := range members {
		if string(c.UTF8(members[i].Name)) == name {
			return &members[i]
		}
	}
	t.Fatalf("no member %s", name)
	return nil
}

func classNames(c *classfile.Class, list classfile.Indexes) (names []string) {
	for i := range list.Len() {
		names = append(names, string(c.ClassName(list.At(i))))
	}
	return names
}

// spell writes an element much as source does.
func spell(c *classfile.Class, e classfile.Element) string {
	var text string
	if e.Name != 0 {
		text = string(c.UTF8(e.Name)) + "="
	}
	if e.Type != 0 {
		text += string(c.UTF8(e.Type))
	}
	if e.Kind == 's' || e.Kind == 'e' {
		text += string(c.UTF8(e.Value))
	} else if e.Value != 0 {
		text += fmt.Sprint(c.Number(e.Value))
	}
	if e.Kind == '[' || e.Kind == '@' {
		var items []string
		for _, item := range e.Elements {
			items = append(items, spell(c, item))
		}
		text += "(" + strings.Join(items, " ") + ")"
	}
	return text
}

func spellAll(c *classfile.Class, list []classfile.Annotation) (texts []string) {
	for _, a := range list {
		texts = append(texts, fmt.Sprint(spell(c, classfile.Element{Kind: '@', Type: a.Type, Elements: a.Elements}), " ", a.Visible))
	}
	return texts
}

func expect(t *testing.T, want string, got ...any) {
	t.Helper()
	for i, v := range got {
		if text, ok := v.([]byte); ok {
			got[i] = string(text)
		}
	}
	if text := strings.TrimSuffix(fmt.Sprintln(got...), "\n"); text != want {
		t.Errorf("got  %q\nwant %q", text, want)
	}
}

func TestAttributes(t *testing.T) {
	dir := fixture.Javac(t, fixture.Unpack(t, sample))

	c := parseFile(t, dir, "p/Task")
	expect(t, "61 33 java/lang/Object [java/lang/Runnable] Task.java [p/Task$Other p/Task$1]",
		c.Major, c.Flags, c.ClassName(c.Super), classNames(c, c.Interfaces), c.UTF8(c.SourceFile), classNames(c, c.NestMembers))
	expect(t, "1099511627776 0.5 a\x00😀中", c.Number(member(t, c, c.Fields, "BIG").ConstantValue),
		c.Number(member(t, c, c.Fields, "HALF").ConstantValue), c.Text(member(t, c, c.Fields, "TEXT").ConstantValue))
	marked := member(t, c, c.Methods, "marked")
	expect(t, "true <T:Ljava/lang/Object;>(ITT;)V [java/io/IOException]", marked.Deprecated, c.UTF8(marked.Signature), classNames(c, marked.Exceptions))
	expect(t, "[Lp/Mark;(names=(x y) policy=Ljava/lang/annotation/RetentionPolicy;CLASS type=[I "+
		"inner=Ljava/lang/annotation/Retention;(value=Ljava/lang/annotation/RetentionPolicy;SOURCE)) false]", spellAll(c, c.Annotations(&marked.Declaration)))
	parameters := c.ParameterAnnotations(marked)
	expect(t, "2 [] [Ljava/lang/Deprecated;() true Lp/Mark;() false]", len(parameters), spellAll(c, parameters[0]), spellAll(c, parameters[1]))
	behavior, ref := c.MethodHandle(c.Bootstraps[0].Arguments.At(1))
	class, name, _ := c.Ref(ref)
	expect(t, "true p/Task <init>", behavior == classfile.New, c.ClassName(class), c.UTF8(name))
	code, _ := c.Code(member(t, c, c.Methods, "run"))
	var widened []string
	for in := range code.Instructions() {
		if in.Opcode() == 0x84 {
			widened = append(widened, fmt.Sprintf("%d", in.Operands()))
		}
	}
	expect(t, "[[0 2 3 232]]", widened) // iinc 2, 1000
	fixture.Check(t, c.Err())

	c = parseFile(t, dir, "p/Task$1")
	name, _ = c.NameAndType(c.EnclosingMethod)
	expect(t, "p/Task run p/Task", c.ClassName(c.EnclosingClass), c.UTF8(name), c.ClassName(c.NestHost))

	c = parseFile(t, dir, "p/Task$Other")
	var nested []string
	for e := range c.InnerClasses() {
		nested = append(nested, fmt.Sprintf("%s %s %s %d", c.ClassName(e.Inner), c.ClassName(e.Outer), c.UTF8(e.Name), e.Flags))
	}
	expect(t, "[p/Task$Other p/Task Other 9]", nested)

	c = parseFile(t, dir, "p/Mark")
	value, ok := c.Default(member(t, c, c.Methods, "size"))
	expect(t, "7 true", spell(c, value), ok)

	c = parseFile(t, dir, "p/Shape")
	expect(t, "[p/Box] false", classNames(c, c.PermittedSubclasses), c.IsRecord)

	c = parseFile(t, dir, "p/Box")
	expect(t, "true 2 TT;", c.IsRecord, len(c.Components), c.UTF8(member(t, c, c.Components, "content").Signature))

	c = parseFile(t, dir, "module-info")
	var provided []any
	for service, providers := range c.Provides() {
		provided = append(provided, c.ClassName(service), classNames(c, providers))
	}
	expect(t, "java/lang/Runnable [p/Task p/Task$Other]", provided...)
	var exported []any
	for name, modules := range c.Exports() {
		exported = append(exported, c.Text(name), modules.Len(), c.Text(modules.At(0)))
	}
	expect(t, "p 1 java.sql", exported...)
}
