package query

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project/checkout"
)

const processedShop = `
-- Parcel.java --
package shop;

@lombok.Data
@lombok.extern.java.Log
public class Parcel {
    private String address;

    Label label() {
        log.fine("labelling");
        return org.mapstruct.factory.Mappers.getMapper(Labeller.class).label(this);
    }
}
-- Label.java --
package shop;

@lombok.Value
public class Label {
    String address;

    boolean isFor(Parcel parcel) {
        return address.equals(parcel.getAddress());
    }
}
-- Labeller.java --
package shop;

@org.mapstruct.Mapper
public interface Labeller {
    Label label(Parcel parcel);
}
`

const processorsPom = `<dependency><groupId>org.projectlombok</groupId><artifactId>lombok</artifactId><scope>provided</scope></dependency>
<dependency><groupId>org.mapstruct</groupId><artifactId>mapstruct</artifactId><version>1.6.3</version></dependency>
</dependencies>
<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><configuration><annotationProcessorPaths>
<path><groupId>org.projectlombok</groupId><artifactId>lombok</artifactId><version>${lombok.version}</version></path>
<path><groupId>org.projectlombok</groupId><artifactId>lombok-mapstruct-binding</artifactId><version>0.2.0</version></path>
<path><groupId>org.mapstruct</groupId><artifactId>mapstruct-processor</artifactId><version>1.6.3</version></path>
</annotationProcessorPaths></configuration></plugin></plugins></build>`

// The questions that the compiler answers share one import of the shop, to
// which Lombok and MapStruct are added.
func TestAskingTheCompiler(t *testing.T) {
	dir := fixture.Sample(t, "shop")
	const core = "core/src/main/java/shop/"
	replace := func(file, old, text string) {
		t.Helper()
		content, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil || !strings.Contains(string(content), old) {
			t.Fatalf("%s does not hold %q (%v)", file, old, err)
		}
		fixture.Write(t, dir, file, strings.Replace(string(content), old, text, 1))
	}
	fixture.Check(t, os.CopyFS(filepath.Join(dir, core), os.DirFS(fixture.Unpack(t, processedShop))))
	replace("core/pom.xml", "</dependencies>", processorsPom)
	fixture.Write(t, dir, core+"Marked.java", "\ufeffpackage shop; class Marked { int stock(Inventory i) { return i.available(\"茶\"); } }\r\n")
	wide, err := charset.Lookup("UTF-16LE").NewEncoder().String("\ufeffpackage shop;\r\nclass Legacy {\r\n  /* 库存数量 */ int stock(Inventory i) { return i.available(\"\"); }\r\n}\r\n")
	fixture.Check(t, err)
	fixture.Write(t, dir, core+"Legacy.java", wide)
	shop := newReader(t, dir, fixture.JDK(t, "17"))
	run := func(name string, test func(r reader)) {
		t.Run(name, func(t *testing.T) { test(reader{T: t, engine: shop.engine}) })
	}
	// references returns rows as "in line", having checked each against its text.
	references := func(r reader, name, word string) (rows []string) {
		r.Helper()
		a := read(r, References{Symbol: name})
		for _, ref := range a.References {
			if line := []rune(ref.Text); ref.Module == "" || !strings.Contains(string(line[ref.Column-1:]), word) {
				r.Errorf("%+v does not point at %s", ref, word)
			}
			rows = append(rows, fmt.Sprint(ref.In, " ", ref.Line))
		}
		if !a.Complete {
			r.Errorf("incomplete: %v", a.Notes)
		}
		return rows
	}
	want := func(r reader, got []string, want ...string) {
		r.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			r.Errorf("(-want +got):\n%s", diff)
		}
	}
	errors := func(r reader, files ...string) (places []string) {
		for _, d := range read(r, Diagnostics{Files: files}).Diagnostics {
			if d.Severity == "error" {
				places = append(places, d.Place())
			}
		}
		return places
	}

	run("generated code", func(r reader) {
		if a := read(r, Diagnostics{}); a.ExitCode() != ExitAnswered || strings.Contains(a.Text(), "Parcel") || strings.Contains(a.Text(), "Label") {
			r.Errorf("%s%v", a.Text(), a.Notes)
		}
		a := read(r, Calls{Symbol: "Parcel#getAddress", Direction: Callers})
		var calls []string
		for _, call := range a.Calls {
			calls = append(calls, call.Caller+" > "+call.Callee+" "+call.File)
		}
		r.shows(strings.Join(calls, "\n"),
			"shop.Label#isFor(shop.Parcel) > shop.Parcel#getAddress() "+core+"Label.java",
			"shop.LabellerImpl#label(shop.Parcel) > shop.Parcel#getAddress() core/target/generated-sources/annotations/shop/LabellerImpl.java",
			"shop.Parcel#label() > shop.LabellerImpl#label(shop.Parcel)")
		if !a.Complete {
			r.Errorf("incomplete: %v", a.Notes)
		}
		r.shows(strings.Join(references(r, "Parcel#getAddress", "getAddress"), "\n"), "shop.Label#isFor(shop.Parcel) 8", "shop.LabellerImpl#label(shop.Parcel)")
		r.shows(strings.Join(references(r, "Parcel#address", "ddress"), "\n"), "shop.Label#isFor(shop.Parcel) 8", "shop.LabellerImpl#label(shop.Parcel)", "!shop.Parcel#", "!shop.Parcel ")
	})

	run("a written type wins over a generated namesake", func(r reader) {
		fixture.Write(r, dir, core+"own/LabellerImpl.java", "package shop.own; public class LabellerImpl {}")
		want(r, []string{read(r, Describe{Symbol: "LabellerImpl"}).ID, read(r, Source{Type: "LabellerImpl"}).Type}, "shop.own.LabellerImpl", "shop.own.LabellerImpl")
		fixture.Check(r, os.RemoveAll(filepath.Join(dir, core, "own")))
		want(r, []string{read(r, Describe{Symbol: "LabellerImpl"}).ID}, "shop.LabellerImpl")
	})

	run("main code comes before tests", func(r reader) {
		// The first caller by name, and the shortest path, are the test's.
		const test = "core/src/test/java/shop/Aisle.java"
		fixture.Write(r, dir, core+"Walk.java", "package shop; class Walk { void start() { step(); } void step() { far(); } void far() { end(); } static void end() {} }")
		fixture.Write(r, dir, test, "package shop; class Aisle extends Walk { void step() { end(); } }")
		r.Limit = 1
		callers := read(r, Calls{"Walk#end", Callers, Walk{Depth: 1}})
		paths := read(r, Path{From: "Walk#start", To: "Walk#end"})
		want(r, []string{callers.Calls[0].Caller, Remainders(callers), paths.Paths[0][1].Caller, Remainders(paths)},
			"shop.Walk#far()", " (direct calls in tests: 1)", "shop.Walk#step()", " (paths through tests: 1)")
		fixture.Check(r, os.Remove(filepath.Join(dir, test)))
		fixture.Check(r, os.Remove(filepath.Join(dir, core, "Walk.java")))
	})

	run("readers and writers", func(r reader) {
		uses := func(q References) string { return read(r, q).Text() }
		r.shows(uses(References{Symbol: "Parcel#address", Access: "write"}), "No references")
		r.shows(uses(References{Symbol: "Label#address", Access: "write"}), "[write]  Label label = new Label( address );", "!equals")
		r.shows(uses(References{Symbol: "Order#customer", Access: "write"}), "[write]  this.customer = customer;", "!return customer")
		r.shows(uses(References{Symbol: "Order#customer", Access: "read"}), "return customer;", "findByCustomer", "!this.customer =")
		plain, all := read(r, References{Symbol: "Order#id"}), read(r, References{Symbol: "Order#id", Accessors: true})
		r.shows(all.Text(), ".getId()")
		if r.shows(plain.Text(), "!.getId()"); !noted(plain.Outcome, "accessors") || noted(all.Outcome, "accessors") {
			r.Errorf("the notes are %v and %v", plain.Notes, all.Notes)
		}
		added := map[string]string{
			core + "Post.java": "package shop; interface Post { void send(java.util.List<Parcel> list); }",
			"core/src/main/resources/shop/Post.xml": `<mapper namespace="shop.Post"><insert id="send">insert into post (address) values
<foreach collection="list" item="item">(#{item.address})</foreach></insert></mapper>`,
		}
		for file, text := range added {
			fixture.Write(r, dir, file, text)
		}
		r.shows(uses(References{Symbol: "Parcel#address", Access: "read"}), "parcel.getAddress()", "Post.xml\n  :2  <foreach")
		for file := range added {
			fixture.Check(r, os.Remove(filepath.Join(dir, file)))
		}
		r.refuses(References{Symbol: "Order#total", Access: "read"}, "not-a-field")
	})

	run("an agent is spared old warnings", func(r reader) {
		fixture.Write(r, dir, core+"Old.java", "package shop; import java.util.Set; class Old {}")
		fixture.Run(r, dir, "git", "init", "-q")
		fixture.Run(r, dir, "git", "add", "-A")
		fixture.Run(r, dir, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Start")
		if text := read(r, Diagnostics{Changed: true}).Text(); !strings.HasPrefix(text, "No errors. Not listed: ") || strings.Count(text, "\n") != 1 {
			r.Errorf("with nothing new: %s", text)
		}
		fixture.Write(r, dir, core+"Able.java", "package shop; import java.util.Map; class Able {}")
		fixture.Write(r, dir, core+"Zany.java", "package shop; class Zany { int i = true; }")
		var rows []string
		for _, d := range read(r, Diagnostics{Changed: true}).Diagnostics {
			rows = append(rows, d.Severity+" "+d.File)
		}
		want(r, rows, "error "+core+"Zany.java", "warning "+core+"Able.java")
		r.shows(read(r, Diagnostics{Changed: true, Files: []string{"Old.java"}}).Text(), "java.util.Set")
		for _, name := range []string{"Old", "Able", "Zany"} {
			fixture.Check(r, os.Remove(filepath.Join(dir, core, name+".java")))
		}
	})

	run("references", func(r reader) {
		rows := references(r, "Limits#BULK_QUANTITY", "BULK_QUANTITY") // no class file names it
		r.shows(strings.Join(rows, "\n"), "shop.Limits#RESTOCK_LEVEL 8", "shop.BulkDiscount#")
		r.shows(strings.Join(references(r, "Limits.MAX_LINES", "MAX_LINES"), "\n"), " 31", " 34") // Javadoc too
		rows = references(r, "org.springframework.transaction.annotation.Transactional", "Transactional")
		r.shows(strings.Join(rows, "\n"), "shop.OrderService 6", "shop.OrderService#place(shop.Order) 24", "shop.OrderService#cancel(long) 36", "!#find")
		want(r, references(r, "java.util.Locale#ROOT", "ROOT"), "shop.Money#format(long) 15")
		r.shows(strings.Join(references(r, "Inventory#available", "available"), "\n"), "shop.Legacy#stock(shop.Inventory) 3", "shop.Marked#stock(shop.Inventory) 1")
		want(r, references(r, "OrderCancelled#<init>", "OrderCancelled"), "shop.OrderService#cancel(long) 39")
		want(r, references(r, "java.util.Locale#KOREA", "KOREA"))
	})

	run("errors reach dependent files", func(r reader) {
		replace(core+"Inventory.java", "void reserve(", "void take(")
		replace(core+"Money.java", "+ 50", "+ fifty")
		all, narrowed := errors(r), errors(r, "Inventory.java")
		r.shows(strings.Join(narrowed, "\n"), core+"OrderService.java:28", "shop/data/StockInventory.java:", "!Money")
		want(r, slices.DeleteFunc(all, func(place string) bool { return slices.Contains(narrowed, place) }), core+"Money.java:11")
		want(r, errors(r, filepath.Join(dir, core, "Money.java"), "core/pom.xml"), core+"Money.java:11")
		want(r, errors(r, core+"Parcel.java"))
		if a := read(r, References{Symbol: "Limits#CURRENCY"}); a.Complete || a.Notes[0].Code != "compile-errors" {
			r.Errorf("notes are %v", a.Notes)
		}
		outside := filepath.Join(fixture.Unpack(t, "-- Outside.java --\nclass {\n"), "Outside.java")
		relative, err := filepath.Rel(dir, outside)
		fixture.Check(t, err)
		for _, file := range []string{"Absent.java", outside, relative, ".."} {
			r.refuses(Diagnostics{Files: []string{file}}, "unknown-file")
		}
		replace(core+"Inventory.java", "void take(", "void reserve(")
		replace(core+"Money.java", "+ fifty", "+ 50")
		want(r, errors(r))
	})

	run("what cannot be renamed", func(r reader) {
		r.refuses(Rename{"Inventory#reserve", "class"}, "bad-name")
		r.refuses(Rename{"OrderService#find", "get"}, "ambiguous-name", "shop.OrderService#find(long)")
		r.refuses(Rename{"OrderService#cancel", "find"}, "cannot-rename")
		r.refuses(Rename{"Limits#MAX_LINES", "CURRENCY"}, "cannot-rename")
		r.refuses(Rename{"shop.Money", "Limits"}, "cannot-rename")
		r.refuses(Rename{"java.util.List#isEmpty", "none"}, "cannot-rename")
		r.refuses(Rename{"Parcel#getAddress", "where"}, "cannot-rename")
		r.shows(read(r, Rename{"OrderMapper#revenue", "takings"}).Diff, "OrderMapper.xml", `id="takings"`)
		r.View.Classes = []string{dir}
		for _, q := range []Question{Rename{"Money", "Cash"}, References{Symbol: "Money"}, Diagnostics{}} {
			r.refuses(q, "needs-import")
		}
	})

	run("renames apply and build", func(r reader) {
		for _, q := range []Rename{{"Inventory#reserve", "setAside"}, {"Inventory#available", "inStock"}, {"shop.Money", "Cash"}, {"Labeller#label", "print"}, {"Limits#CURRENCY", "UNIT"}} {
			before := fixture.Digest(r, dir)
			a := read(r, q)
			if fixture.Digest(r, dir) != before || !a.Complete {
				r.Errorf("%v wrote to the checkout, or is incomplete: %v", q, a.Notes)
			}
			apply := checkout.Git(r.Context(), dir, "apply")
			apply.Stdin = strings.NewReader(a.Diff)
			fixture.Output(r, apply)
			want(r, errors(r))
		}
		r.refuses(References{Symbol: "Inventory#reserve"}, "unknown-name")
		// javac takes neither a byte-order mark nor UTF-16 here.
		fixture.Check(r, os.Remove(filepath.Join(dir, core, "Marked.java")))
		fixture.Check(r, os.Remove(filepath.Join(dir, core, "Legacy.java")))
		r.shows(fixture.Output(r, fixture.Maven(r, dir, "test")), "Running shop.data.StockInventoryTest", "BUILD SUCCESS")
	})
}
