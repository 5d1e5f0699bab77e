package acceptance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// Its build generates a source from a template.
const templated = `
-- .gitignore --
target/
-- pom.xml --
<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>app</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<build><plugins><plugin><groupId>org.codehaus.mojo</groupId><artifactId>templating-maven-plugin</artifactId><version>3.0.0</version>
<executions><execution><goals><goal>filter-sources</goal></goals></execution></executions></plugin></plugins></build></project>
-- src/main/java-templates/p/Made.java --
package p;
class Made { void made() { Target.hit(); } }
-- src/main/java/p/Target.java --
package p;
class Target { static void hit() {} }
-- src/main/java/p/User.java --
package p;
class User { void first() { Target.hit(); } }
`

func (p *project) expectCallers(want string) {
	p.t.Helper()
	found := p.ask("callers", "Target#hit")
	var callers []string
	for _, c := range found.Calls {
		callers = append(callers, c.Caller)
	}
	if slices.Sort(callers); strings.Join(callers, " ") != want || !found.Complete {
		p.t.Errorf("the callers are %v, with the notes %v; want %s", callers, found.Notes, want)
	}
}

func TestASecondCheckoutStartsFromTheFirst(t *testing.T) {
	first := open(t, templated)
	first.expectCallers("p.Made#made() p.User#first()")
	checkOut := func(git ...string) *project {
		dir := filepath.Join(t.TempDir(), "second")
		fixture.Run(t, first.dir, "git", append(git, dir)...)
		return openFolder(t, dir)
	}

	for _, git := range [][]string{{"worktree", "add", "-q", "--detach"}, {"clone", "-q", first.dir}} {
		second := checkOut(git...)
		// Neither Maven nor JDT.LS can start.
		second.env = append(second.env, "JAVA_TOOL_OPTIONS=-Xbroken")
		second.expectCallers("p.Made#made() p.User#first()")
		if source := second.print("source", "Made"); !strings.Contains(source, "void made()") {
			t.Errorf("the generated source is %s", source)
		}
	}

	// One that differs answers from its own files, and leaves the first as it was.
	other := checkOut("clone", "-q", first.dir)
	other.replace("src/main/java/p/User.java", "first", "second")
	other.expectCallers("p.Made#made() p.User#second()")
	if fixture.Long() {
		other.replace("src/main/java-templates/p/Made.java", "made()", "remade()")
		other.expectCallers("p.Made#remade() p.User#second()")
	}
	first.expectCallers("p.Made#made() p.User#first()")
}

// One module compiles against the shaded jar of another, and against a jar of the checkout.
const withOwnJars = `
-- .gitignore --
target/
-- pom.xml --
<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>all</artifactId><version>1</version><packaging>pom</packaging>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<modules><module>core</module><module>app</module></modules></project>
-- core/pom.xml --
<project><modelVersion>4.0.0</modelVersion><parent><groupId>x</groupId><artifactId>all</artifactId><version>1</version></parent><artifactId>core</artifactId>
<build><plugins><plugin><artifactId>maven-shade-plugin</artifactId><version>3.6.0</version><executions><execution><goals><goal>shade</goal></goals>
<configuration><relocations><relocation><pattern>inner</pattern><shadedPattern>moved</shadedPattern></relocation></relocations></configuration>
</execution></executions></plugin></plugins></build></project>
-- core/src/main/java/inner/Tool.java --
package inner;
public class Tool { public static void use() {} }
-- app/pom.xml --
<project><modelVersion>4.0.0</modelVersion><parent><groupId>x</groupId><artifactId>all</artifactId><version>1</version></parent><artifactId>app</artifactId>
<dependencies><dependency><groupId>x</groupId><artifactId>core</artifactId><version>1</version></dependency>
<dependency><groupId>x</groupId><artifactId>local</artifactId><version>1</version><scope>system</scope><systemPath>${project.basedir}/local.jar</systemPath></dependency>
</dependencies></project>
-- app/src/main/java/p/Target.java --
package p;
class Target { static void hit() {} void first() { moved.Tool.use(); if (local.Switch.ON) hit(); } }
`

func TestASecondCheckoutKnowsItsOwnJarsByContent(t *testing.T) {
	setSwitch := func(dir, value string) {
		classes := fixture.Javac(t, fixture.Unpack(t, "-- Switch.java --\npackage local; public class Switch { public static final boolean ON = "+value+"; }"))
		fixture.Run(t, classes, filepath.Join(fixture.JDK(t, "17"), "bin", "jar"), "-cf", filepath.Join(dir, "app", "local.jar"), ".")
	}
	dir, clone := fixture.Unpack(t, withOwnJars), filepath.Join(t.TempDir(), "second")
	setSwitch(dir, "true")
	openFolder(t, dir).expectCallers("p.Target#first()")
	fixture.Run(t, dir, "git", "clone", "-q", dir, clone)
	second := openFolder(t, clone)
	second.env = append(second.env, "JAVA_TOOL_OPTIONS=-Xbroken")
	second.expectCallers("p.Target#first()")

	second.print("stop")
	second.env = second.env[:len(second.env)-1]
	setSwitch(clone, "false")
	second.expectCallers("")
}
