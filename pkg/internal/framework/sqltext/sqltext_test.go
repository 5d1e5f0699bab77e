package sqltext

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// summary spells a statement as "tables | columns", with "!" after what is written.
func summary(s Statement) string {
	mark := map[bool]string{true: "!"}
	var tables, columns []string
	for _, t := range s.Tables {
		tables = append(tables, t.Name+mark[t.Write])
	}
	for _, c := range s.Columns {
		if len(c.Tables) > 0 && strings.Join(c.Tables[0], "") != "" {
			columns = append(columns, strings.Join(c.Tables[0], "/")+"."+c.Name+mark[c.Write])
		}
	}
	slices.Sort(tables)
	slices.Sort(columns)
	text := strings.Join(slices.Compact(tables), " ") + " | " + strings.Join(slices.Compact(columns), " ")
	if s.Problem != nil {
		text += fmt.Sprintf(" | %d: %s", s.Problem.Line, s.Problem.Cause)
	}
	return text
}

var statements = [][2]string{
	{"SELECT `Id`, o.* FROM shop.`Order` o WHERE o.total!=#{total,jdbcType=INT}", "order | order.* order.id order.total"},
	{`select "a"."x" from "s"."t" a, [dbo].[U] u where u.y = :name::text`, "t u | t.x u.y"},
	{"select 'from near' /* from miss */ from t -- join miss", "t | "},
	{"select extract(year from made), a/b as ratio from t where a is distinct from b order by ratio", "t | t.a t.b t.made"},
	{"select n from t where d > now() - interval 1 day for update", "t | t.d t.n"},
	{"with recent as (select id from t), b (x) as (select 1) select * from recent join u on u.id = recent.id", "t u | /u.* t.id u.id"},
	{"select x.a from (select a from t union all select b from u) x left join (v join w on v.i = w.i) on v.i = x.a", "t u v w | t.a u.b v.i w.i"},
	{`select a from t where b like concat("%", ?, "%") or c like "x%" or d = ""`, "t | t.a t.b t.c t.d"},
	{"select 1 from dual", " | "},
	{"insert into t(a, b) select c, d from u on duplicate key update b = values(b)", "t! u | t.a! t.b t.b! u.c u.d"},
	{"insert into t values (?, replace(?, 'a', 'b'))", "t! | t.*!"},
	{"insert into t (a) values (1) on conflict (a) do update set b = 2", "t! | t.a t.a! t.b!"},
	{"update t set a=a+1, b=? where c=(select max(c) from u)", "t! u | t.a t.a! t.b! t.c u.c"},
	{"update t set a = case id when 1 then 2 end, b = 3", "t! | t.a! t.b! t.id"},
	{"update t join u on t.i = u.i set u.a = t.a", "t u! | t.a t.i u.a! u.i"},
	{"update t set a = u.a from u", "t! u | t.a! u.a"},
	{"delete a from t a join u on a.i = u.i", "t! u | t.i u.i"},
	{"delete from t using u where t.i = u.i; truncate table v", "t! u v! | t.i u.i"},
	{"merge into t using u on (t.i = u.i) when matched then update set a = u.a when not matched then insert (i) values (u.i)", "t! u | t.a! t.i t.i! u.a u.i"},
	{"merge into t key (a) values (1)", "t! | t.*! t.a"},
	{"select a from t force index (near) where ${condition}", "t | t.? t.a"},
	{"select a from log_${month}", "? | ?.a"},
	{"select a from ${schema}.t", "t | t.a"},
	{"delete from t where id=" + Hole, "t! | t.? t.id"},
	{Hole, "? ?! | "},
	{"{call refresh(?)}", "? ?! | "},
	{"select x.a from " + Branch + "t " + Branch + "u x", "t u | t/u.a"},
	{"select a from t " + Branch + "where b = 1", "t | t.a t.b"},
	{"select a\nfrom t where (b = 1", "? t | t.a t.b | 2: a bracket is not closed"},
	{"select a from t\nwhere b = 'x", "? t | t.a t.b | 2: a quote or a comment is not closed"},
	{"select a from where b", "? |  | 1: a table's name is missing"},
	{"selct a from t", "? ?! t | t.selct | 1: no statement starts with selct"},
}

func TestRead(t *testing.T) {
	for _, c := range statements {
		if got := summary(Read(c[0])); got != c[1] {
			t.Errorf("%q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestDefinitions(t *testing.T) {
	all, problem := Definitions("# it's a dump\nCREATE TABLE IF NOT EXISTS `A` (\n id int,\n price decimal(9, 2),\n PRIMARY KEY (id)\n);\n" +
		"insert into a values ('create table miss (x int);');\nalter table a add column note text, add constraint miss unique (id);\n" +
		"create index miss on a (id);\ncreate view v as select id from a")
	const want = "[{a 2 6 true [{id 3 3 false [] []} {price 4 4 false [] []}] []} {a 8 8 false [{note 8 8 false [] []}] []} {v 10 10 true [] [a]}]"
	if got := fmt.Sprint(all); got != want || problem != nil {
		t.Errorf("got %s, %v", got, problem)
	}
}

func TestAnyMixOfWordsIsRead(t *testing.T) {
	words := []string{"create", "alter", "table", "view", "rename", "to", "add", "change", ".", `""`, "/"}
	for _, c := range statements {
		words = append(words, strings.Fields(c[0])...)
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text := strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), " ")
			Definitions(text)
			if s := Read(text); s.Problem != nil && !slices.ContainsFunc(s.Tables, func(t Table) bool { return t.Name == Unknown }) {
				t.Fatalf("%q is malformed, and no table is unknown", text)
			}
		}
	})
}
