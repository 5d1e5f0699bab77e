package framework_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

// leadsTo returns the names that a walk from a method reaches, with "!" after those that it
// writes, and the project's methods that it reaches out of sight.
func leadsTo(t *testing.T, s *graph.Snapshot, m graph.Method) (found []string) {
	fixture.Check(t, s.Walker(graph.Options{}).Walk(t.Context(), []graph.Node{m.Node()}, graph.ToCallees, 0, func(edge graph.Edge, _ int) bool {
		switch to := edge.To.Method; {
		case edge.Kind == framework.Reads:
			found = append(found, edge.To.ID())
		case edge.Kind == framework.Writes:
			found = append(found, edge.To.ID()+"!")
		case to.Valid() && slices.Contains([]string{"equals", "hashCode", "toString"}, to.Name()): // the JDK may call them
		case (edge.Kind == framework.Binds || edge.Kind == graph.Callback) && to.Valid() && to.Type.Origin() == graph.Project:
			found = append(found, strings.TrimPrefix(to.Type.Name(), "app.")+"#"+to.Name())
		}
		return true
	}))
	slices.Sort(found)
	return slices.Compact(found)
}

func sortedWords(text string) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(text)), " ")
}

func TestTables(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/tables/store.txtar")
	fixture.Check(t, err)
	jars := jarsOf(t, "testdata/tables/pom.xml")
	classes := fixture.Javac(t, fixture.Unpack(t, string(data)), "-proc:none", "-cp", joinPaths(jars...))
	s := newLoader(t).snapshot(t, []string{classes}, jars)

	var uses, want, got []string
	listed, users, class := map[string][]string{}, map[string]string{}, ""
	for _, match := range regexp.MustCompile(`public class (Use\w+)|public \w+ (\w+)\(.*// =>(.*)`).FindAllStringSubmatch(string(data), -1) {
		if match[1] != "" {
			class = match[1]
			continue
		}
		use := class + "#" + match[2]
		methods := slices.Collect(s.Named("app." + class)[0].Methods())
		m := methods[slices.IndexFunc(methods, func(m graph.Method) bool { return m.Name() == match[2] })]
		for _, name := range leadsTo(t, s, m) {
			if column, ok := strings.CutPrefix(name, framework.ColumnPrefix); ok {
				column, _, written := strings.Cut(column, "!")
				users[column] += " " + use + map[bool]string{true: "!"}[written]
			} else {
				listed[use] = append(listed[use], strings.TrimPrefix(name, framework.TablePrefix))
			}
		}
		uses, want, got = append(uses, use), append(want, use+": "+sortedWords(match[3])), append(got, use+": "+sortedWords(strings.Join(listed[use], " ")))
	}
	for _, match := range regexp.MustCompile(`(?m)^column (\S+):(.*)`).FindAllStringSubmatch(string(data), -1) {
		want, got = append(want, match[1]+": "+sortedWords(match[2])), append(got, match[1]+": "+sortedWords(users[match[1]]))
	}
	for _, match := range regexp.MustCompile(`(?m)^defined (\S+) .*`).FindAllStringSubmatch(string(data), -1) {
		place, _ := s.Model().PlaceOf(match[1])
		want, got = append(want, match[0]), append(got, fmt.Sprintf("defined %s %s:%d", match[1], place.Resource, place.Line))
	}
	expectSame(t, want, got)
	if dangling, unbound := s.Model().Dangling(), framework.UnboundMethods(s); len(dangling)+len(unbound) > 0 {
		t.Errorf("in an application that runs: %v, %v", dangling, unbound)
	}

	t.Run("as the database sees it", func(t *testing.T) {
		if !fixture.Long() {
			t.Skip("it starts Hibernate and MyBatis; set JATLAS_TEST_LONG=1")
		}
		uses := slices.DeleteFunc(uses, func(use string) bool { return strings.HasPrefix(use, "UseRoutes") }) // no server is started
		trace := fixture.Java(t, classes, append([]string{"-cp", joinPaths(append(jars, classes)...), "app.Main"}, uses...)...)
		seen := map[string][]string{}
		for _, run := range strings.Split(trace, "RUNS ")[1 : len(uses)+1] {
			use, statements, _ := strings.Cut(run, "\n")
			seen[strings.TrimSpace(use)] = fixture.TablesInTrace(statements)
		}
		for _, use := range slices.Sorted(maps.Keys(seen)) {
			for _, table := range seen[use] {
				if !slices.Contains(listed[use], table) && !slices.Contains(listed[use], "?") {
					t.Errorf("the database saw %s use %s, and only %v are listed", use, table, listed[use])
				}
			}
			if len(seen[use]) == 0 && len(listed[use]) > 0 {
				t.Errorf("the database saw nothing of %s, and %v are listed", use, listed[use])
			}
		}
	})
}

func TestFaultsInMappers(t *testing.T) {
	t.Parallel()
	jars := frameworkJars(t)
	s := newLoader(t).snapshot(t, []string{fixture.Javac(t, fixture.Unpack(t, `-- app/Users.java --
package app;
interface Users { User find(User user); void broken(); void partial(); void forgotten(); default void nearMiss() {} }
class User { String name; }
interface NoMapper { void nearMiss(); }
-- app/Users.xml --
<mapper namespace="app.Users">
  <resultMap id="gone" type="app.Deleted"/>
  <resultMap id="user" type="User"><result property="name"/><result property="nick"/></resultMap>
  <select id="find" resultMap="user">select name from users
    where name = #{name} or name = #{alias}</select>
  <delete id="broken">delete from users
    <!-- two
    lines -->
    where name = 'open</delete>
  <select id="partial" resultType="map">select 1
    <include refid="absent"/></select>
</mapper>
-- app/Handled.java --
package app;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.type.*;
class ByClass {}
class ByReference<T> {}
class ByXml {}
class ByRawType<T> {}
class Unhandled {}
interface Handled {
    @Select("select #{any}") int a(ByClass it);
    @Select("select #{any}") int b(ByReference<String> it);
    @Select("select #{any}") int c(ByXml it);
    @Select("select #{nearMiss}") int d(Unhandled it);
    @Select("select #{any}") int e(ByRawType<String> it);
    static void compute(TypeHandlerRegistry registry) {
        registry.register((Class<?>) new TypeReference<ByRawType<?>>() {}.getRawType(), ObjectTypeHandler.class);
    }
    static void setUp(TypeHandlerRegistry registry, TypeHandler<ByReference<?>> handler) {
        registry.register(ByClass.class, ObjectTypeHandler.class);
        registry.register(new TypeReference<ByReference<?>>() {}, handler);
        registry.hasTypeHandler(Unhandled.class);
    }
}
-- handlers-config.xml --
<configuration><typeHandlers><typeHandler javaType="app.ByXml" handler="org.apache.ibatis.type.ObjectTypeHandler"/></typeHandlers></configuration>
-- app/Pets.java --
package app;
class Cat { int lives; }
class Dog { int tricks; }
class Pet { int age; }
-- app/Pets.xml --
<mapper namespace="pets">
  <resultMap id="cat" type="pet"><result property="lives"/></resultMap>
  <resultMap id="dog" type="pet"><result property="tricks"/></resultMap>
  <resultMap id="scanned" type="pet"><result property="age"/></resultMap>
</mapper>
-- cats-config.xml --
<configuration><typeAliases><typeAlias alias="pet" type="app.Cat"/></typeAliases></configuration>
-- dogs-config.xml --
<configuration><typeAliases><typeAlias alias="pet" type="app.Dog"/></typeAliases></configuration>
-- app/EmptyMapper.xml --
-- app/OpenMapper.xml --
<mapper namespace="open">
  <select id="a">select 1 <if test="x"> from a
  </select>
</mapper>
-- empty.xml --
-- schema.sql --
create table users (name text);
create table open (name text;
`), "-proc:none", "-cp", joinPaths(jars...))}, jars)
	var got []string
	for _, d := range s.Model().Dangling() {
		got = append(got, fmt.Sprintf("dangling %s:%d", d.Name, d.Place.Line))
	}
	for link := range s.Model().Links(graph.NameOnly("table:?"), graph.ToCallers) {
		got = append(got, fmt.Sprintf("%s %s:%d", link.Kind, link.From.ID(), link.Place.Line))
	}
	for _, u := range framework.UnboundMethods(s) {
		got = append(got, "unbound "+u.Method.ID())
	}
	for _, note := range s.Model().Notes {
		got = append(got, strings.Fields(note.Message)[0]+" "+regexp.MustCompile(`line \d+`).FindString(note.Message))
	}
	for _, note := range framework.SchemaNotes(s) {
		got = append(got, strings.Fields(note.Message)[0])
	}
	slices.Sort(got)
	expectSame(t, []string{
		"app/EmptyMapper.xml line 1", "app/OpenMapper.xml line 3", "dangling alias:5", "dangling app.Deleted:2", "dangling nearMiss:0", "dangling nick:3",
		"reads sql:app.Users.broken:9", "reads sql:app.Users.partial:11", "schema.sql:2:", "unbound app.Users#forgotten()", "writes sql:app.Users.broken:9",
	}, got)
}

// Hibernate would ask the strategy, so only a name that a schema has is sure.
func TestANamingStrategyLeavesTablesUnknown(t *testing.T) {
	t.Parallel()
	jars := jarsOf(t, "testdata/tables/pom.xml")
	s := newLoader(t).snapshot(t, []string{fixture.Javac(t, fixture.Unpack(t, `-- app/Use.java --
package app;
import jakarta.persistence.*;
class Prefixing extends org.hibernate.boot.model.naming.PhysicalNamingStrategyStandardImpl {}
@Entity class Guessed { @Id Long id; }
@Entity class Scripted { @Id Long id; }
class Use {
    void guessed(EntityManager manager) { manager.find(Guessed.class, 1L); }
    void scripted(EntityManager manager) { manager.find(Scripted.class, 1L); }
}
-- schema.sql --
create table scripted (id bigint);
`), "-proc:none", "-cp", joinPaths(jars...))}, jars)
	var got []string
	for link := range s.Model().Links(graph.NameOnly("table:?"), graph.ToCallers) {
		got = append(got, link.From.Method.Name())
	}
	for _, note := range framework.NamingNotes(s) {
		got = append(got, strings.Fields(note.Message)[0])
	}
	expectSame(t, []string{"guessed", "Prefixing"}, got)
}
