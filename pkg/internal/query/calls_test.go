package query

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
)

func TestWalks(t *testing.T) {
	r := newZoo(t)
	const (
		dayFeed, dayWash = "1 Keeper#day() > Keeper#feed() direct", "1 Keeper#day() > Keeper#wash() direct"
		feedWash         = "2 Keeper#feed() > Keeper#wash() direct"
		washDry, dryWash = "2 Keeper#wash() > Keeper#dry() direct", "3 Keeper#dry() > Keeper#wash() direct"
		dryRing          = "3 Keeper#dry() > Till#ring() direct"
		use, sharpen     = "1 Keeper#borrow() > Spade#use() direct", "2 Spade#use() > Spade#sharpen() direct"
		putSound         = "1 Cage#put(Animal) > Animal#sound() direct"
		listenSound      = "1 Keeper#listen(Animal) > Animal#sound() direct"
		show             = "1 Keeper#show(Object) > Dog#toString() dispatch"
	)
	for _, c := range []struct {
		question Calls
		rows     []string
		jdkCalls int
		note     string
	}{
		{question: Calls{"Keeper#day", Callees, Walk{Depth: 1}}, rows: []string{dayFeed, dayWash}},
		{question: Calls{"Keeper#day", Callees, Walk{Depth: 2}}, rows: []string{dayFeed, dayWash, feedWash, washDry}},
		{question: Calls{"Keeper#day", Callees, Walk{}}, rows: []string{dayFeed, dayWash, feedWash, washDry, dryWash, dryRing}},
		{question: Calls{"Keeper#day", Callees, Walk{Exclude: []string{"zoo.shop"}}}, rows: []string{dayFeed, dayWash, feedWash, washDry, dryWash}},
		{question: Calls{"Keeper#day", Callees, Walk{Exclude: []string{"zoo.sho"}}}, rows: []string{dayFeed, dayWash, feedWash, washDry, dryWash, dryRing}},
		{question: Calls{"Keeper#dry", Callees, Walk{Include: []string{"zoo.shop.*"}}}, rows: []string{"1 Keeper#dry() > Till#ring() direct"}},

		{question: Calls{"Keeper#borrow", Callees, Walk{}}, rows: []string{use}, jdkCalls: 1},
		{question: Calls{"Keeper#borrow", Callees, Walk{Scope: ScopeLibraries}}, rows: []string{use, sharpen}, jdkCalls: 1},
		{question: Calls{"Keeper#borrow", Callees, Walk{Scope: ScopeAll}}, rows: []string{use, "1 Keeper#borrow() > System#nanoTime() direct", sharpen}},
		{question: Calls{"Spade#sharpen", Callers, Walk{}}, note: "library-callers"},
		{question: Calls{"Spade#sharpen", Callers, Walk{Scope: ScopeLibraries}}, rows: []string{"1 Spade#use() > Spade#sharpen() direct", "2 Keeper#borrow() > Spade#use() direct"}},
		{question: Calls{"System#nanoTime", Callers, Walk{}}, rows: []string{"1 Keeper#borrow() > System#nanoTime() direct"}},

		{question: Calls{"Dog#toString", Callers, Walk{}}, rows: []string{show}},
		{question: Calls{"Dog#toString", Callers, Walk{Wide: true}}, rows: []string{show}},
		{question: Calls{"Keeper#show", Callees, Walk{}}, rows: []string{show}, jdkCalls: 1},
		{question: Calls{"Keeper#show", Callees, Walk{Wide: true}}, rows: []string{show}, jdkCalls: 1},

		{question: Calls{"Keeper#imitate", Callees, Walk{Depth: 1}}, rows: []string{"1 Keeper#imitate()λ > Keeper#count() direct", "1 Keeper#imitate()λ > Keeper#dry() direct"}},
		{question: Calls{"Keeper#listen", Callees, Walk{Depth: 1}}, rows: []string{
			"1 Keeper#listen(Animal) > Dog#sound() dispatch", "1 Keeper#listen(Animal) > Keeper#imitate()λ dispatch", "1 Keeper#listen(Animal) > Keeper#imitate()λ dispatch",
		}},
		{question: Calls{"Animal#sound", Callers, Walk{Depth: 1}}, rows: []string{putSound, listenSound}},
		{question: Calls{"Animal#sound", Callers, Walk{Depth: 1, Overrides: true}}, rows: []string{
			putSound, "1 Cage#put(Animal) > Dog#sound() dispatch", listenSound, "1 Keeper#listen(Animal) > Dog#sound() dispatch", "1 Keeper#pet(Dog) > Dog#sound() direct",
		}},
		{question: Calls{"Keeper#conjure", Callees, Walk{}}, jdkCalls: 1, rows: []string{
			"1 Keeper#conjure(String) > Cage#<clinit>() possible", "1 Keeper#conjure(String) > Cage$Size#<clinit>() possible",
		}},
		{question: Calls{"Keeper#haunt", Callees, Walk{}}, rows: []string{"1 Keeper#haunt() > Ghost#boo() direct"}, note: "missing-types"},
	} {
		a := read(r, c.question)
		var codes []string
		for _, n := range a.Notes {
			codes = append(codes, n.Code)
		}
		if diff := cmp.Diff(c.rows, briefRows(a.Calls)); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", c.question, diff)
		}
		if a.JDKCalls != c.jdkCalls || strings.Join(codes, " ") != c.note || a.Complete == (c.note == "missing-types") {
			t.Errorf("%+v: %d JDK calls, %+v", c.question, a.JDKCalls, a.Outcome)
		}
		if !slices.IsSortedFunc(a.Calls, func(a, b Call) int { return a.Depth - b.Depth }) {
			t.Errorf("%+v: the nearest are not first", c.question)
		}
	}

	t.Log("a lambda's key joins the call to it with the calls in it")
	lambdas := map[string]string{}
	calls := read(r, Calls{"Keeper#listen", Callees, Walk{Depth: 2}}).Calls
	for _, c := range calls {
		if c.CallerLambda != "" && slices.ContainsFunc(calls, func(to Call) bool { return to.CalleeLambda == c.CallerLambda }) {
			lambdas[c.CallerLambda] += c.Callee
		}
	}
	if len(lambdas) != 2 {
		t.Errorf("lambdas are %v", lambdas)
	}

	t.Log("pages join to the whole")
	walk := Calls{"Keeper#day", Callees, Walk{}}
	whole := read(r, walk).Calls
	var joined []Call
	for r.Limit = 4; r.Offset <= 8; r.Offset += r.Limit {
		a := read(r, walk)
		if joined = append(joined, a.Calls...); a.Total != len(whole) || a.Omitted != len(whole)-len(joined) {
			t.Errorf("at %d: %+v", r.Offset, a.Outcome)
		}
	}
	if !slices.Equal(joined, whole) {
		t.Errorf("pages hold %v", joined)
	}
}

func TestPaths(t *testing.T) {
	r := newZoo(t)
	for _, c := range []struct {
		question Path
		want     []string
	}{
		{Path{"Keeper#day", "zoo.shop.Till#ring", Walk{}}, []string{"wash dry ring", "feed wash dry ring"}},
		{Path{"Keeper#day", "zoo.shop.Till#ring", Walk{Depth: 3}}, []string{"wash dry ring"}},
		{Path{"Keeper#day", "zoo.shop.Till#ring", Walk{Depth: 2}}, nil},
		{Path{"Keeper#day", "zoo.cafe.Till#ring", Walk{}}, nil},
		{Path{"Keeper#wash", "Keeper#wash", Walk{}}, []string{"dry wash"}},
		{Path{"Keeper#day", "Keeper#day", Walk{}}, nil},
		{Path{"Keeper#listen", "Animal#sound", Walk{}}, []string{"sound"}},
		{Path{"Keeper#pet", "Animal#sound", Walk{}}, nil},
		{Path{"Keeper#pet", "Animal#sound", Walk{Overrides: true}}, []string{"sound"}},
		{Path{"Keeper#listen", "Dog#sound", Walk{}}, []string{"sound"}},
		{Path{"Keeper#listen", "Keeper#dry", Walk{}}, []string{"imitate dry"}},
		{Path{"Keeper#imitate", "Keeper#count", Walk{Depth: 1}}, []string{"count"}},
		{Path{"Keeper#borrow", "Spade#sharpen", Walk{}}, nil},
		{Path{"Keeper#borrow", "Spade#sharpen", Walk{Scope: ScopeLibraries}}, []string{"use sharpen"}},
		{Path{"Keeper#borrow", "System#nanoTime", Walk{}}, []string{"nanoTime"}},
	} {
		var got []string
		for _, path := range read(r, c.question).Paths {
			var steps []string
			for _, call := range path {
				steps = append(steps, call.Callee[strings.Index(call.Callee, "#")+1:strings.Index(call.Callee, "(")])
			}
			got = append(got, strings.Join(steps, " "))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.question, got, c.want)
		}
	}
	if a := read(r, Path{"Keeper#conjure", "Keeper#count", Walk{}}); len(a.Paths) != 0 || a.Complete {
		t.Errorf("with only a possible path: %+v", a)
	}
	if a := read(r, Path{"Keeper#conjure", "Keeper#count", Walk{Wide: true}}); len(a.Paths) == 0 || a.Paths[0][0].Kind != "possible" {
		t.Errorf("the possible path is %+v", a)
	}
	if a := read(r, Path{"Keeper#conjure", "Keeper#dry", Walk{}}); len(a.Paths) != 0 || !a.Complete {
		t.Errorf("with no path at all: %+v", a)
	}
	r.Limit = 1
	if a := read(r, Path{"Keeper#day", "Keeper#dry", Walk{}}); len(a.Paths) != 1 || len(a.Paths[0]) != 2 || a.Omitted != 1 {
		t.Errorf("the first page is %+v", a)
	}
}

func TestMethodFilters(t *testing.T) {
	r := newZoo(t)
	for filter, want := range map[MethodFilter]string{
		{Type: "Base"}:                          "zoo.Base#<init>() zoo.Base#rest()",
		{Type: "zoo.shop"}:                      "zoo.shop.Till#<init>() zoo.shop.Till#ring()",
		{Type: "zoo.sh*", Method: "ring"}:       "zoo.shop.Till#ring()",
		{Type: "zoo.", Method: "ring()"}:        "zoo.cafe.Till#ring() zoo.shop.Till#ring()",
		{Type: "zoo", Keyword: "Till#ring"}:     "zoo.cafe.Till#ring() zoo.shop.Till#ring()", // and not Dog#zoo
		{Keyword: "shop.Till:r"}:                "zoo.shop.Till#ring()",
		{Method: "sound"}:                       "zoo.Animal#sound() zoo.Dog#sound()",
		{Type: "Cage", Method: "put(String[])"}: "zoo.Cage#put(java.lang.String[])",
		{Type: "Keeper", Keyword: "imitate"}:    "zoo.Keeper#imitate()",
		{Type: "Keeper", Keyword: "lambda"}:     "",
	} {
		var listed, related []string
		for _, m := range read(r, Methods{filter}).Methods {
			listed = append(listed, m.ID)
		}
		for _, node := range read(r, Related{filter, Callers}).Nodes {
			related = append(related, node.Method)
		}
		if strings.Join(listed, " ") != want || !slices.Equal(listed, related) {
			t.Errorf("%+v: methods gives %v and related %v, want %s", filter, listed, related, want)
		}
	}
	r.refuses(Methods{MethodFilter{Type: "nowhere."}}, "unknown-name")
	r.refuses(Methods{MethodFilter{Type: "Keepr"}}, "unknown-name", "zoo.Keeper")
	r.refuses(Methods{MethodFilter{Type: "Till"}}, "ambiguous-name")
	r.refuses(Related{MethodFilter{Type: "Keeper", Method: "wsh"}, Callers}, "unknown-name", "zoo.Keeper#wash()")
	r.refuses(Related{MethodFilter{Method: "wsh"}, Callers}, "unknown-name")

	if m := read(r, Methods{MethodFilter{Type: "Cage", Method: "put(T)"}}).Methods; len(m) != 1 || m[0].Place() != "zoo/Cage.java:13" {
		t.Errorf("got %+v", m)
	}
	feed := Related{MethodFilter{Type: "Keeper", Method: "feed"}, Callees}
	want := []string{"zoo.Keeper#wash()", "zoo.Keeper#dry()", "zoo.shop.Till#ring()"}
	if got := read(r, feed).Nodes[0].Related; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	r.Offset, r.Limit = 1, 1
	if a := read(r, feed); !slices.Equal(a.Nodes[0].Related, want[1:2]) || a.Omitted != 1 {
		t.Errorf("the second page is %+v", a)
	}
	if a := read(r, Methods{MethodFilter{Type: "Cage", Method: "put"}}); len(a.Methods) != 1 || a.Methods[0].Line != 13 || a.Omitted != 1 {
		t.Errorf("the second page is %+v", a)
	}
}

func TestABootJarAnswersLikeItsClasses(t *testing.T) {
	shop := fixture.Shop(t)
	for _, source := range fixture.Files(t, shop.Dir, ".java") {
		fixture.Check(t, os.Chtimes(source, time.Time{}, time.Unix(1e9, 0))) // older than the shared jar
	}
	r := newReader(t, shop.Dir, fixture.JDK(t, "17"))
	question := Calls{"OrderController", Callees, Walk{Depth: 1}}
	r.View = View{Classes: []string{shop.BootJar}}
	packed := read(r, question)
	r.View = View{Classes: shop.Classes[2:], Classpath: slices.Concat(shop.Classes[:2], shop.Classpath)}
	loose := read(r, question)
	if diff := cmp.Diff(placedRows(loose.Calls), placedRows(packed.Calls)); diff != "" || len(packed.Calls) == 0 || !packed.Complete {
		t.Errorf("%+v (-folders +jar):\n%s", packed.Outcome, diff)
	}

	r.View = View{Classes: []string{shop.BootJar}}
	for _, p := range read(r, Browse{}).Packages {
		if !strings.HasPrefix(p.Name, "shop") {
			t.Errorf("%s counts as the project's", p.Name)
		}
	}
	if rows := briefRows(read(r, callersOf("SpringApplication#run")).Calls); len(rows) != 1 || !strings.Contains(rows[0], "ShopApplication#main") {
		t.Errorf("a bundled library's callers are %v", rows)
	}
}

func TestFlippedBytesInTheStoreChangeNoAnswer(t *testing.T) {
	r := newZoo(t)
	r.View.Classes = append(r.View.Classes, fixture.Artifact(t, fixture.Lang3)) // large enough for the value log
	question := Calls{"StringUtils#isEmpty", Callers, Walk{Depth: 2}}
	want := read(r, question)
	root, home := r.engine.workspace.Root(), config.Home(fixture.SharedHome(t))
	for _, suffix := range []string{".vlog", ".sst", ""} {
		fixture.Check(t, r.engine.Close())
		for _, path := range fixture.Files(t, home.Project(root).Store(), suffix) {
			data := []byte(contentOf(t, path))
			for i := len(data) / 8; i < len(data); i += 997 {
				data[i] ^= 0x10
			}
			fixture.Check(t, os.WriteFile(path, data, 0o600))
		}
		reopened, err := NewEngine(root, EngineOptions{Home: home})
		fixture.Check(t, err)
		*r.engine = *reopened
		if diff := cmp.Diff(want, read(r, question)); diff != "" || len(want.Calls) == 0 {
			t.Errorf("with damage in %q files (-want +got):\n%s", suffix, diff)
		}
		if len(read(r, Status{}).Index.Rebuilt) == 0 {
			t.Errorf("damage in %q files rebuilt nothing", suffix)
		}
	}
}
