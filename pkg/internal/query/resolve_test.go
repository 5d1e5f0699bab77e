package query

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/java/symbol"
)

func callersOf(name string) Calls {
	return Calls{Symbol: name, Direction: Callers, Walk: Walk{Depth: 1}}
}

func TestForgivingNames(t *testing.T) {
	r := newZoo(t)
	const (
		putOne   = "zoo.Cage#put(zoo.Animal)"
		putList  = "zoo.Cage#put(java.util.List,int)"
		putNames = "zoo.Cage#put(java.lang.String[])"
		door     = "zoo.Cage$Door#<init>(zoo.Cage,java.lang.String)"
		open     = "zoo.Cage$Door#open(long[][])"
	)
	for want, spellings := range map[string][]string{
		putOne + " " + putList + " " + putNames:  {"Cage#put", "Cage:put", "Cage::put", "Cage.put", "zoo.Cage.put", "#put", " Cage # put ", "Cage<T>#put"},
		putOne:                                   {"Cage#put(Animal)", "Cage#put(T)", "Cage#put(Dog)", "Cage#put(T animal)", "Cage.java:14", "zoo/Cage.java:13", "Cage.java:12"},
		putList:                                  {"Cage#put(List<? extends T>, int)", "Cage.put( java.util.List<Map<A, B>> animals , final int most )"},
		putNames:                                 {"Cage#put(String...)", "Cage#put(String[])", "Cage#put(String... names)"},
		open:                                     {"Door#open", "Cage.Door#open(long[][])", "zoo.Cage.Door.open", "zoo/Cage$Door#open", "Cage$Door::open(long[]...)"},
		door:                                     {"Door#<init>(String)", "new Door(String)", "Door#Door", "Door(Cage,String)"},
		door + " " + open:                        {"Cage.Door", "Cage.java:19"},
		"zoo.Cage#<init>() zoo.Cage#<init>(int)": {"Cage#<init>", "Cage::new", "new Cage"},
		"zoo.Cage#<init>(int)":                   {"Cage(int)", "Cage.java:10"},
		"zoo.Cage#<clinit>()":                    {"Cage#<clinit>", "Cage.java:6"},
		"zoo.Cage$Size#<init>(java.lang.String,int,int)": {"Size#<init>(int)", "Cage.java:26"},
		"zoo.Cage$1#run()":                     {"Cage$1#run", "Cage.java:31"},
		"zoo.Keeper#imitate()":                 {"Keeper.java:13"},
		"zoo.Base#rest()":                      {"Dog#rest"},
		"zoo.List#<init>() zoo.List#own()":     {"List"},
		"zoo.cafe.Till#ring()":                 {"zoo.cafe.Till#ring", "cafe/Till.java:4"},
		"lib.Spade#use()":                      {"Spade#use"},
		"java.util.List#add(java.lang.Object)": {"java.util.List#add(E)"},
		"java.lang.Object#toString()":          {"Object#toString", "Keeper#toString"},
		"gone.Ghost#boo()":                     {"gone.Ghost#boo()", "gone.Ghost.boo"},
	} {
		for _, spelling := range spellings {
			a, err := Ask(t.Context(), r.engine, callersOf(spelling), r.Options, nil)
			if err != nil {
				t.Errorf("%q: %v", spelling, err)
			} else if !slices.Equal(slices.Sorted(slices.Values(a.Targets)), slices.Sorted(strings.FieldsSeq(want))) {
				t.Errorf("%q means %v, want %s", spelling, a.Targets, want)
			}
		}
	}
	if !noted(read(r, callersOf("Dog#rest")).Outcome, "inherited") || noted(read(r, callersOf("Base#rest")).Outcome, "inherited") {
		t.Error("the note does not tell an inherited method from a declared one")
	}

	r.refuses(callersOf("Till#ring"), "ambiguous-name", "zoo.cafe.Till", "zoo.shop.Till")
	r.refuses(callersOf("Till.java:4"), "ambiguous-name", "zoo/cafe/Till.java:4", "zoo/shop/Till.java:4")
	r.refuses(callersOf("java.util.List#own"), "unknown-name")
	r.refuses(callersOf("Keepr#day"), "unknown-name", "zoo.Keeper")
	r.refuses(callersOf("wash"), "unknown-name", "zoo.Keeper#wash()")
	r.refuses(callersOf("gone.Ghost#boo(int)"), "unknown-name")
	r.refuses(callersOf("Keeper#wsh"), "unknown-name", "zoo.Keeper#wash()")
	r.refuses(callersOf("Cage#put(int,int,int)"), "unknown-name", putOne, putList, putNames)
	r.refuses(callersOf("Cage#put(List,long)"), "unknown-name", putList)
	r.refuses(callersOf("Dog#<init>(int)"), "unknown-name")
	r.refuses(callersOf("other.Keeper#day"), "unknown-name")
	r.refuses(callersOf("Cage.java:2"), "unknown-name")
	r.refuses(callersOf("Cage.java:999"), "unknown-name")
	r.refuses(callersOf("Nowhere.java:1"), "unknown-name")
	r.refuses(callersOf("Cage#size"), "not-a-method")

	junk := t.TempDir()
	fixture.Write(t, junk, "junk.jar", "no archive")
	r.View.Classpath = append(r.View.Classpath, filepath.Join(junk, "junk.jar"))
	r.fails(callersOf("Keepr#day"), "unknown-name", ExitCannotAnswer)
	r.fails(callersOf("Till#ring"), "ambiguous-name", ExitBadRequest)
	rule := func(forbid string) {
		fixture.Write(t, r.engine.workspace.Root(), "jatlas.toml", "[[rule]]\nname = 'r'\nfrom = 'zoo..'\nforbid = '"+forbid+"'\n")
	}
	rule("absent..")
	r.fails(Check{}, "empty-rule", ExitCannotAnswer)
	rule("zoo.[shop")
	r.fails(Check{}, "bad-pattern", ExitBadRequest)
}

// Source goes by the catalog, so that it need not wait for the compiler, and
// Describe goes by the compiled code.
func TestSourceAndDescribeReadANameAlike(t *testing.T) {
	r := newZoo(t)
	for want, spellings := range map[string][]string{
		"zoo.Cage":      {"Cage", "zoo/Cage", "Cage.java", "Cage.java:14", "Cage.put", "Cage<T>#put(T)", "#put", "Cage::new", "Cage(int)", "Cage#size"},
		"zoo.Cage$Door": {"Door", "Cage.Door", "zoo/Cage$Door#open", "new Door(String)", "Door(Cage,String)", "#open(long[][])"},
		"zoo.Cage$1":    {"Cage$1", "Cage$1#run"},
		"zoo.Keeper":    {"at zoo.Keeper.day(Keeper.java:5)"},
		"zoo.List":      {"List"},
	} {
		for _, name := range spellings {
			described, _, _ := symbol.Split(read(r, Describe{Symbol: name}).ID)
			if source := read(r, Source{Type: name}).Type; source != want || described != want {
				t.Errorf("%q is %s to source and %s to describe, want %s", name, source, described, want)
			}
		}
	}
	r.shows(read(r, Source{Type: "#day"}).Code, "void day()", "!void feed()")
	r.refuses(Source{Type: "#ring"}, "ambiguous-name", "zoo.cafe.Till#ring()", "zoo.shop.Till#ring()")

	for _, name := range []string{"Till", "Till.java:4", "Keepr", "Keepr#day", "other.Keeper", "wash", "#wsh", "Xyzzyplugh", "Nowhere.java:1"} {
		_, source := Ask(t.Context(), r.engine, Source{Type: name}, r.Options, nil)
		_, described := Ask(t.Context(), r.engine, Describe{Symbol: name}, r.Options, nil)
		if source == nil || !reflect.DeepEqual(source, described) {
			t.Errorf("%q fails in source with %v, and in describe with %v", name, source, described)
		}
	}
}

func TestEveryPrintedNameIsAcceptedBack(t *testing.T) {
	r := newZoo(t)
	names := map[string]bool{}
	for _, m := range read(r, Methods{}).Methods {
		names[m.ID] = true
		for _, c := range read(r, Calls{Symbol: m.ID, Direction: Callees, Walk: Walk{Depth: 1, Scope: ScopeAll}}).Calls {
			names[c.Callee], names[c.Declared] = true, true
		}
	}
	if !names["gone.Ghost#boo()"] || !names["java.lang.System#nanoTime()"] || len(names) < 40 {
		t.Fatalf("too few names: %v", names)
	}
	for id := range names {
		for _, printed := range []string{id, format.ShortName(id), symbol.Colon(id)} {
			if a, err := Ask(t.Context(), r.engine, callersOf(printed), r.Options, nil); err != nil || !slices.Equal(a.Targets, []string{id}) {
				t.Errorf("%q gives %+v, %v", printed, a, err)
			}
		}
	}
}
