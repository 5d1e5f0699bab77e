package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// LibraryUse lists the project's methods that call beyond the project in ways which
// can run or read code that they do not name. A method may be a lambda's body.
type LibraryUse struct {
	// Scanners search the classpath, read class files, or start another process.
	Scanners []graph.Method
	// Reflectors hand an object or a class to a library that may use its properties.
	Reflectors []graph.Method
	// Evaluators hand a library a text, which may name a method.
	Evaluators []graph.Method
	// Listers list the methods or constructors of a class.
	Listers []graph.Method
	// Readers open or list files, or call a library that may.
	Readers []graph.Method
	// Strangers call a library of which nothing is known.
	Strangers []graph.Method
	// ByVendor holds the callers of libraries that are not known, by [Vendor].
	ByVendor map[string][]graph.Method
}

var (
	classFinders = []string{"com.tngtech.archunit.", "io.github.classgraph.", "org.reflections.", "com.google.common.reflect.ClassPath",
		"org.springframework.modulith.", "org.springframework.context.annotation.ClassPathScanning", "org.junit.platform.launcher.",
		"com.google.common.testing.AbstractPackageSanityTests", "com.openpojo.", "jdepend.", "com.lemonappdev.konsist."}
	// In main code, these work on other programs.
	classReaders = []string{"org.objectweb.asm.ClassReader", "org.springframework.asm.ClassReader", "org.springframework.core.type.classreading.",
		"org.apache.bcel.", "org.jboss.jandex.", "java.lang.classfile.ClassFile", "java.util.spi.ToolProvider", "java.lang.ProcessBuilder"}
)

// UseOfLibraries reads all of the project's code.
func UseOfLibraries(s *graph.Snapshot) *LibraryUse {
	found, vendors := &LibraryUse{}, map[string]*[]graph.Method{}
	lists := map[segment.Ref][]*[]graph.Method{} // those that a caller belongs in
	for t := range s.Types(graph.Project) {
		for m := range t.Methods() {
			for site := range m.Code().Sites() {
				if _, known := lists[site.Ref]; !known {
					lists[site.Ref] = found.listsFor(t, site.Ref, vendors)
				}
				for _, list := range lists[site.Ref] {
					if len(*list) == 0 || (*list)[len(*list)-1] != m {
						*list = append(*list, m)
					}
				}
			}
		}
	}
	found.ByVendor = map[string][]graph.Method{}
	for vendor, list := range vendors {
		found.ByVendor[vendor] = *list
	}
	return found
}

func (u *LibraryUse) listsFor(from graph.Type, ref segment.Ref, vendors map[string]*[]graph.Method) (lists []*[]graph.Method) {
	owner, name := ref.Owner(), ref.Name()
	cp, inTests := from.Home(), from.Root().Test
	if target, ok := cp.Type(owner); name == "" || ok && own(target) {
		return nil
	}
	add := func(list *[]graph.Method, holds bool) {
		if holds {
			lists = append(lists, list)
		}
	}
	reads := hasAnyPrefix(owner, classReaders...) || owner == "java.lang.Runtime" && name == "exec" ||
		strings.HasPrefix(owner, "org.junit.platform.commons.") && hasAnyPrefix(name, "findAllClasses", "streamAllClasses")
	add(&u.Scanners, hasAnyPrefix(owner, classFinders...) || inTests && reads)
	add(&u.Reflectors, mayReflect(cp, ref))
	add(&u.Evaluators, mayEvaluate(cp, ref))
	add(&u.Listers, owner == "java.lang.Class" && (strings.HasSuffix(name, "Methods") || strings.HasSuffix(name, "Constructors")))
	add(&u.Readers, mayOpenFiles(owner, name))
	add(&u.Strangers, isUnknown(from, owner))
	if isUnknown(from, owner) || isContainer(owner) {
		vendor := Vendor(owner)
		if vendors[vendor] == nil {
			vendors[vendor] = new([]graph.Method)
		}
		lists = append(lists, vendors[vendor])
	}
	return lists
}

// mayOpenFiles reports whether a member of a library's class may open or list a file. Any may,
// unless it is known not to.
func mayOpenFiles(owner, name string) bool {
	return hasAnyPrefix(owner, "java.io.File", "java.io.RandomAccessFile", "java.nio.file.", "java.util.jar.", "java.util.zip.ZipFile", "java.net.URLClassLoader", "java.lang.Process", "javax.tools.") ||
		hasAnyPrefix(name, "getResource", "getSystemResource") || owner == "java.net.URL" && hasAnyPrefix(name, "open", "getContent") ||
		!hasAnyPrefix(standard(owner), "java.", "jakarta.", "org.w3c.", "org.xml.", "[", "org.junit.", "junit.", "org.testng.", "org.assertj.", "org.hamcrest.", "org.mockito.", "org.slf4j.")
}

// Vendor returns the start of a class's name that the classes of one library share.
func Vendor(class string) string {
	parts := strings.Split(symbol.Package(class), ".")
	if len(parts[0]) > 3 {
		return parts[0] // no reversed domain
	}
	return strings.Join(parts[:min(2, len(parts))], ".")
}

// A blindness finds the test classes that call no main code, and do call what could
// get at it another way. What else would they test?
type blindness map[graph.Type]classCalls

// classCalls is what the code of one class of the tests calls.
type classCalls struct {
	main    bool
	unknown string
	helpers []graph.Type
}

// through returns the class by which a test class may get at main code, or "".
func (b blindness) through(test graph.Type) (unknown string) {
	var reached typeSet
	for _, t := range onlyOwn(slices.Clone(test.Ancestors())) {
		reached.add(t)
	}
	for i := 0; i < len(reached.list); i++ {
		calls := b.callsOf(reached.list[i])
		if calls.main {
			return ""
		}
		if unknown == "" {
			unknown = calls.unknown
		}
		for _, helper := range calls.helpers {
			reached.add(helper)
		}
	}
	return unknown
}

func (b blindness) callsOf(t graph.Type) classCalls {
	calls, known := b[t]
	if known {
		return calls
	}
	calls.main = !t.Root().Test
	for m := range t.Methods() {
		for site := range m.Code().Sites() {
			owner, name := site.Ref.Owner(), site.Ref.Name()
			switch target, ok := t.Home().Type(owner); {
			case calls.main || name == "":
			case ok && own(target):
				calls.main, calls.helpers = !target.Root().Test, appendNew(calls.helpers, target)
			case isUnknown(t, owner), hasAnyPrefix(owner, "java.net.http.", "java.net.Socket", "java.net.HttpURLConnection", "org.springframework.web.client."),
				hasAnyPrefix(owner, "java.io.File", "java.nio.file.Files") && hasAnyPrefix(name, "list", "walk", "find", "newDirectoryStream"):
				calls.unknown = owner
			}
		}
	}
	b[t] = calls
	return calls
}

// TextsInAnnotations calls visit with the strings in the annotations of t and its
// members that are not modelled, any of which may name a method. The method that is
// given is not valid for the class's own and its fields'.
func TextsInAnnotations(t graph.Type, visit func(on graph.Method, text string)) {
	var read func(on graph.Method, e segment.Element)
	read = func(on graph.Method, e segment.Element) {
		if e.Kind == segment.ElementString {
			visit(on, e.Text)
		}
		for _, item := range e.Array {
			read(on, item)
		}
		if a := e.Annotation; a != nil && !hasAnyPrefix(standard(a.Type), "java.", "kotlin.", "scala.", "io.swagger.", "org.junit.", "org.testng.", mybatis, springWeb, jpa) {
			for _, element := range a.Elements {
				read(on, element)
			}
		}
	}
	each := func(on graph.Method, annotations []segment.Annotation) {
		for i := range annotations {
			read(on, segment.Element{Annotation: &annotations[i]})
		}
	}
	class := t.Class()
	each(graph.Method{}, class.Annotations())
	for i := range class.NumFields() {
		each(graph.Method{}, class.Field(i).Annotations())
	}
	for m := range t.Methods() {
		each(m, m.Code().Annotations())
		each(m, slices.Concat(m.Code().ParameterAnnotations()...))
	}
}

// MayLoadUnasked reports whether a framework may read a resource, by its place on the
// classpath, though no code names it. Libraries are those on that classpath.
func MayLoadUnasked(resource string, libraries []string) bool {
	if hasAnyPrefix(resource, "META-INF/", "WEB-INF/", "mockito-extensions/") {
		return true
	}
	resource = strings.ToLower(strings.TrimPrefix(resource, "config/"))
	if strings.Contains(resource, "/") || !MayConfigure(resource) {
		return false
	}
	word := resource[:strings.IndexAny(resource, "-_.")]
	return hasAnyPrefix(word, "application", "bootstrap", "reference", "simplelogger", "log", "jndi", "validationmessages") ||
		slices.ContainsFunc(libraries, func(library string) bool { return len(word) > 3 && strings.Contains(strings.ToLower(library), word) })
}

// MayConfigure reports whether a file is of a kind that a container reads as it starts.
func MayConfigure(file string) bool {
	return slices.ContainsFunc([]string{".properties", ".xml", ".yml", ".yaml", ".conf", ".toml", ".sql", ".graphqls"},
		func(extension string) bool { return strings.HasSuffix(file, extension) })
}
