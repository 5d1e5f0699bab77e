package mention

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/project/layout"
)

// maxSearchedBytes passes over data, which is larger than any file of settings or templates.
const maxSearchedBytes = 2 << 20

// machineRead lists the endings of the files that are searched even outside the folders of resources.
var machineRead = []string{
	".xml", ".properties", ".yml", ".yaml", ".toml", ".conf", ".sh", ".bat", ".pro", ".MF",
	".jsp", ".jspx", ".jspf", ".tag", ".xhtml", ".ftl", ".ftlh", ".vm", ".mustache",
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// A string that is given to one of these may name a member.
	reflectiveLabel = lazyPattern(`(?i)method|field|property|invoke|updater|^find(virtual|static|special|getter|setter|varhandle)`)
	openExpression  = lazyPattern(`([$#*]\{|\{\{)[^}]*$|\$!?[\w.]+\.$`)
	beforeEntity    = lazyPattern(`(?is)\b(from|join|update|into)\s+$|\bfrom\b.*(,|=|\(|\bas)\s*$`)
	hasExpression   = lazyPattern(`[$#*]\{|\{\{|\$!?\w+\.`)
)

// propertyOf returns the property that a field or an accessor stands for, or "".
func propertyOf(s Symbol) string {
	if !s.Method.Valid() {
		if f, ok := FieldOf(s); ok && !f.Flags().Has(segment.Static) {
			return s.Field
		}
		return ""
	}
	if arity := len(symbol.Params(s.Method.Descriptor())); s.Method.Is(segment.Static) || arity > 1 || (arity == 1) != strings.HasPrefix(s.Name(), "set") {
		return ""
	}
	return framework.PropertyOf(s.Name())
}

// FieldOf returns the field that s is, if it is one.
func FieldOf(s Symbol) (segment.Field, bool) {
	for i := range s.Type.Class().NumFields() {
		if f := s.Type.Class().Field(i); f.Name() == s.Field {
			return f, true
		}
	}
	return segment.Field{}, false
}

// A passage is text in which a name is no Java: a string, or a file of another kind.
type passage struct {
	*document
	span outline.Span
	text string
}

// search looks for the names as text. A qualified one can mean nothing else.
func (f *finder) search() {
	roles := sync.OnceValue(func() map[graph.Type]framework.Role {
		roles := map[graph.Type]framework.Role{}
		for _, managed := range framework.ManagedTypes(f.Graph) {
			for _, t := range managed.Type.Ancestors() {
				if roles[t] == "" || roles[t] == framework.Annotated {
					roles[t] = managed.Role
				}
			}
		}
		return roles
	})
	var keys []*regexp.Regexp
	for _, key := range f.keys {
		keys = append(keys, key.KeyPattern())
	}
	for _, in := range f.passages() {
		for _, s := range f.symbols {
			f.qualified(in, s)
			if !in.isMapper {
				f.simple(in, s, func() framework.Role { return roles()[s.Type] })
			}
		}
		for i, b := range f.keys {
			for _, match := range keys[i].FindAllStringSubmatchIndex(in.text, -1) {
				certainty := Bound
				if b.Place.Text = in.text[match[2]:match[3]]; b.Path == "" || !strings.HasSuffix(in.text[:match[2]], ".") {
					certainty = Possible // an environment variable
				}
				f.add(in.document, in.span.Start+match[2], Symbol{b.Type, b.Method, b.Field}, certainty, b)
			}
		}
	}
}

func (f *finder) passages() (all []passage) {
	for _, file := range f.Tree.Files() {
		source, isSource := f.Sources.File(file.Path)
		isRead := slices.Contains(machineRead, path.Ext(file.Path)) || layout.IsBuildFile(file.Path) || len(f.Sources.Around(file.Path)) > 0 && path.Ext(file.Path) != ".java"
		switch {
		case isSource && source.IsJava() && !source.Generated:
			d := f.document(file.Path)
			for inside := range d.Strings() {
				all = append(all, passage{d, inside, d.Slice(inside)})
			}
		case !isSource && isRead && !file.Opaque && file.Size <= maxSearchedBytes && !f.Sources.IsOutput(file.Path) && path.Ext(file.Path) != ".sql":
			d := f.document(file.Path)
			all = append(all, passage{d, outline.Span{End: len(d.Text)}, d.Text})
		}
	}
	return all
}

// qualified adds a type's full name, and a member's name that follows one.
func (f *finder) qualified(in passage, s Symbol) {
	binary := s.Type.Name()
	if s.Type.Package() == "" || !strings.Contains(in.text, s.Name()) {
		return
	}
	for _, name := range slices.Compact([]string{binary, strings.ReplaceAll(binary, "$", ".")}) {
		for _, i := range framework.Words(in.text, name) {
			b := framework.Binding{Place: graph.Place{Text: name}, Type: s.Type, Method: s.Method, Field: s.Field}
			rest, certainty := in.text[i+len(name):], Bound
			if strings.HasSuffix(in.text[:i], ".") {
				continue
			}
			if !s.IsType() {
				if rest == "" || !strings.Contains(".#@", rest[:1]) || !slices.Contains(framework.Words(rest[:min(len(rest), len(s.Name())+5)], s.Name()), 1) {
					continue
				}
				i, b.Place.Text = i+len(name)+1, s.Name()
				if len(slices.Collect(s.Type.MethodsNamed(s.Name()))) > 1 || s.Field != "" && s.Type.Is(segment.Interface) {
					certainty = Possible // an overload, or a part of a mapper
				}
			}
			if f.hasNamesake(s.Type, in.path) {
				continue
			}
			f.add(in.document, in.span.Start+i, s, certainty, b)
		}
	}
	if s.IsType() {
		for _, i := range framework.Words(in.text, strings.ReplaceAll(binary, ".", "/")) {
			f.add(in.document, in.span.Start+i, s, Possible, framework.Binding{})
		}
	}
}

// hasNamesake reports whether a file's module has a class of its own with t's name.
func (f *finder) hasNamesake(t graph.Type, file string) bool {
	module := f.Sources.ModuleOf(file).Name
	return module != t.Root().Module && slices.ContainsFunc(f.Graph.Named(t.Name()), func(other graph.Type) bool { return other.Root().Module == module })
}

// simple adds a name with no qualifier, where it stands as the name of code would.
func (f *finder) simple(in passage, s Symbol, role func() framework.Role) {
	words := []string{s.Name(), propertyOf(s)}
	if s.IsType() && s.Name() != "" {
		words = []string{s.Name(), framework.BeanNameOf(s.Type.Name()), framework.BeanNameOf(s.Type.Name()) + "List"}
	}
	for _, word := range slices.Compact(words) {
		for _, i := range framework.Words(in.text, word) {
			if !f.explained[position{in.path, in.span.Start + i}] && f.mayMean(in, i, word, s, role) {
				f.add(in.document, in.span.Start+i, s, Possible, framework.Binding{})
			}
		}
	}
}

func (f *finder) mayMean(in passage, at int, word string, s Symbol, role func() framework.Role) bool {
	const reach = 200
	before, after := in.text[max(0, at-reach):at], in.text[at+len(word):]
	quoted := before != "" && strings.Contains(`"'`, before[len(before)-1:]) && strings.HasPrefix(strings.TrimPrefix(after, `\`), before[len(before)-1:])
	alone, dotted := in.text == word || quoted, strings.HasSuffix(before, ".")
	isTemplate := !in.isJava && !slices.Contains([]string{".js", ".css", ".map", ".json"}, path.Ext(in.path))
	inExpression := (in.isJava || isTemplate) && openExpression().MatchString(before)
	isData := func() bool {
		return !slices.Contains([]framework.Role{"", framework.Component, framework.Repository}, role())
	}
	namesOwner := func() bool {
		return slices.ContainsFunc(s.Type.Descendants(), func(t graph.Type) bool { return framework.Words(in.Text, symbol.SimpleName(t.Name())) != nil })
	}
	field, _ := FieldOf(s)

	switch {
	case s.IsType() && word != s.Name() && role() != framework.Component: // A view knows an object that is given no name by its class's.
		return isTemplate && inExpression && !dotted && !f.isSetting(in) && isData()
	case s.IsType() && word != s.Name(): // a bean
		return word == framework.BeanNameOf(s.Type.Name()) && (alone || inExpression || strings.HasSuffix(before, "@"))
	case s.IsType():
		// A query names an entity, and a message may name any class. A page holds no query.
		inQuery := path.Ext(in.path) != ".html" && beforeEntity().MatchString(before)
		return !dotted && (alone && in.isJava || (alone && path.Ext(in.path) == ".xml" || inQuery) && role() == framework.Entity)
	case s.Field != "" && field.Flags().Has(segment.Enum):
		return (alone || inExpression || !in.isJava && path.Ext(in.path) != ".html") && (namesOwner() || role() != "")
	case in.isJava && alone && (reflectiveLabel().MatchString(framework.LabelOf(in.File, in.span)) || strings.Contains(in.Text, "java.lang.reflect")) && namesOwner():
		return true
	case word == propertyOf(s) && in.isJava:
		// A test may know a class only by what it sends, and a query by another class's association.
		file, _ := f.Sources.File(in.path)
		isQuery := dotted && strings.Contains(in.text, " ") && role() == framework.Entity
		return (alone || dotted) && isData() && (file.Test || isQuery || namesOwner())
	case word == propertyOf(s) && s.Field != "" && field.Flags().Has(segment.Private) && !s.Type.Is(segment.Record):
		// A template sees only its accessors, which are searched for by themselves.
		return quoted && (namesOwner() && path.Ext(in.path) == ".xml" || isData() && path.Ext(in.path) == ".json")
	case word == propertyOf(s):
		return inExpression && !f.isSetting(in) && (dotted || isData()) ||
			quoted && (namesOwner() || isData() && (path.Ext(in.path) == ".json" || isTemplate && hasExpression().MatchString(in.text)))
	case in.isJava:
		return s.Method.Valid() && (inExpression && dotted || (alone || strings.HasPrefix(after, "(")) && role() != "" && f.inAnnotation(in))
	}
	isUsable := !s.Method.Valid() || strings.HasPrefix(after, "(") || s.Type.Is(segment.Record) || role() != ""
	return inExpression && dotted && !f.isSetting(in) && isUsable || quoted && namesOwner() && path.Ext(in.path) == ".xml"
}

// isSetting reports whether "${a.b}" in a file is a key, and no expression on objects.
func (f *finder) isSetting(in passage) bool {
	return slices.Contains([]string{".properties", ".yml", ".yaml", ".sh"}, path.Ext(in.path)) || len(f.Sources.Around(in.path)) == 0 && path.Ext(in.path) == ".xml"
}

func (f *finder) inAnnotation(in passage) bool {
	decl := in.Around(in.span.Start)
	return decl != nil && slices.ContainsFunc(decl.Annotations, func(a outline.AnnotationUse) bool {
		return a.Span.Start <= in.span.Start && in.span.Start < a.Span.End
	})
}
