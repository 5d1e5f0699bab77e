package stale

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
)

// A comparison holds a source against the classes that name it as theirs. It
// objects only to what no compiler or common bytecode tool would have made.
type comparison struct {
	*outline.File
	classes  map[string][]byte
	compiled map[*outline.Decl]bool
	// rewritten says that Lombok or AspectJ may have added members and calls.
	rewritten bool
}

// mismatch returns the name of something that the source and its classes
// disagree on, or "".
func mismatch(parsed *outline.File, classes map[string][]byte) string {
	c := comparison{File: parsed, classes: classes, compiled: map[*outline.Decl]bool{}}
	c.rewritten = strings.Contains(parsed.Text, "lombok.") || c.anyClassHas("ajc$")
	var class classfile.Class
	for name, data := range classes {
		if class.Parse(data) != nil {
			return "" // the index reports it
		}
		if isSynthetic(class.Declaration) || strings.HasSuffix(name, "-info") {
			continue
		}
		if found := c.checkClass(name, &class); found != "" {
			return found
		}
	}
	for d := range parsed.All() {
		// A local class in dead code is not compiled.
		if !c.compiled[d] && d.Kind != outline.Initializer && d.Kind != outline.RecordComponent && !d.IsLocal() {
			return d.Binary + "#" + d.Name
		}
	}
	return ""
}

func isSynthetic(d classfile.Declaration) bool {
	return d.Synthetic || segment.Flags(d.Flags).Has(segment.Synthetic)
}

func (c *comparison) anyClassHas(text string) bool {
	for _, data := range c.classes {
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func (c *comparison) checkClass(binary string, class *classfile.Class) string {
	owner := c.FindType(binary, 0)
	if class.EnclosingClass != 0 || owner != nil && owner.IsLocal() {
		return "" // compilers number these as they like
	}
	if owner != nil {
		c.compiled[owner] = true
		if missing := missingSupertype(owner, class); missing != "" {
			return missing
		}
	}
	for _, field := range class.Fields {
		c.compiled[c.FindField(binary, string(class.UTF8(field.Name)))] = true
	}
	for i := range class.Methods {
		m := &class.Methods[i]
		name := string(class.UTF8(m.Name))
		if isSynthetic(m.Declaration) || name == symbol.ClassInitializer {
			continue
		}
		code, _ := class.Code(m)
		var lines []int
		first := 0
		for _, line := range code.Lines() {
			lines = append(lines, line)
			first = lines[0]
		}
		d := c.FindMethod(binary, name, string(class.UTF8(m.Descriptor)), first)
		c.compiled[d] = true
		switch {
		case c.rewritten && (d == nil || c.anyClassHas("ajc$")):
		case d == nil:
			// What a tool adds has no lines, or a name that nobody would write.
			if first > 1 && !strings.Contains(name, "$") && !isImplicit(owner, name) {
				return binary + "#" + name
			}
		case d.Kind == outline.RecordComponent:
		case !c.holdsLines(d, lines), c.lacksCall(d), !c.rewritten && c.hasOtherCall(d, class, &code):
			return binary + "#" + name
		}
	}
	return ""
}

// missingSupertype returns a supertype that the source names and the class lacks.
func missingSupertype(owner *outline.Decl, class *classfile.Class) string {
	compiled := []classfile.Index{class.Super}
	for i := range class.Interfaces.Len() {
		compiled = append(compiled, class.Interfaces.At(i))
	}
	for _, written := range owner.Supertypes {
		simple := []byte(written[strings.LastIndexByte(written, '.')+1:])
		if !slices.ContainsFunc(compiled, func(i classfile.Index) bool { return i != 0 && bytes.HasSuffix(class.ClassName(i), simple) }) {
			return written
		}
	}
	return ""
}

// isImplicit reports whether a compiler gives a type such a method unasked.
func isImplicit(owner *outline.Decl, method string) bool {
	switch {
	case owner == nil:
		return false
	case method == symbol.Constructor:
		return owner.Kind == outline.Record || !slices.ContainsFunc(owner.Children, func(d *outline.Decl) bool { return d.Kind == outline.Constructor })
	case owner.Kind == outline.Enum:
		return method == "values" || method == "valueOf"
	}
	return owner.Kind == outline.Record && (method == "toString" || method == "hashCode" || method == "equals")
}

// holdsLines reports whether a method's code lies in its declaration. A
// constructor also has the lines of initializers, so one line is enough.
func (c *comparison) holdsLines(d *outline.Decl, lines []int) bool {
	first, last := c.Lines(d.Span)
	inside := 0
	for _, line := range lines {
		if first <= line && line <= last {
			inside++
		}
	}
	return inside == len(lines) || inside > 0 && (d.Kind == outline.Constructor || c.rewritten)
}

// branching finds the words after which a compiler may drop code as dead.
var branching = regexp.MustCompile(`\b(if|while|for|do|assert|switch|catch)\b|\?|&&|\|\|`)

// lacksCall reports whether a method names a call that no class of the file has.
func (c *comparison) lacksCall(d *outline.Decl) bool {
	body := c.Slice(d.Body)
	if branch := branching.FindStringIndex(body); branch != nil {
		body = body[:branch[0]]
	}
	for mention := range c.Mentions(d) {
		at := mention.Offset - d.Body.Start
		if !mention.Call || at < 0 || at >= len(body) || !strings.HasPrefix(body[at:], mention.Name+"(") {
			continue
		}
		if methodName.MatchString(mention.Name) && mention.Name != "yield" && mention.Name != "when" && !c.anyClassHas(mention.Name) {
			return true
		}
	}
	return false
}

var methodName = regexp.MustCompile(`^[a-z]\w*$`)

// impliedCalls are those that loops, switches, boxing and try make on any type.
var impliedCalls = []string{symbol.Constructor, "iterator", "hasNext", "next", "close", "ordinal", "values", "getClass", "hashCode", "equals", "toString"}

// hasOtherCall reports whether compiled code calls a method, outside the JDK,
// whose name its source does not have.
func (c *comparison) hasOtherCall(d *outline.Decl, class *classfile.Class, code *classfile.Code) bool {
	text := c.Slice(d.Span)
	if d.Kind == outline.Constructor {
		text = c.Slice(d.Parent.Span)
	}
	for in := range code.Instructions() {
		if in.Opcode() < classfile.InvokeVirtual || in.Opcode() > classfile.InvokeInterface {
			continue
		}
		owner, nameIndex, _ := class.Ref(in.Constant())
		name := string(class.UTF8(nameIndex))
		if strings.Contains(text, name) || bytes.HasPrefix(class.ClassName(owner), []byte("java/")) ||
			!methodName.MatchString(name) || strings.Contains(name, "_") || slices.Contains(impliedCalls, name) {
			continue
		}
		// A record pattern calls accessors that it does not name, and an escape can spell a name.
		return !c.anyClassHas("java/lang/MatchException") && !strings.Contains(text, `\u`)
	}
	return false
}
