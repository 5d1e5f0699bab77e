package framework

import (
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// LooseBindings returns what may depend on a member's name, though no edit of one word
// would keep it. One with no Type is a property of an object whose class is not known.
// One with no Text is a query whose columns fill its setter by name.
func LooseBindings(s *graph.Snapshot) []Binding { return applicationOf(s).mapperNames().loose }

// ColumnsOf returns the columns that store a field: those that its entity declares, or
// else the one of its name in the table of its class's name.
func ColumnsOf(s *graph.Snapshot, t graph.Type, field string) (columns []graph.Node) {
	database := applicationOf(s).database
	if database == nil {
		return nil
	}
	db := database()
	for _, a := range db.stored {
		for _, column := range a.columns {
			if a.holder == t && a.name == field {
				columns = appendNew(columns, graph.NameOnly(ColumnPrefix+a.table+"."+column))
			}
		}
	}
	usual := ColumnPrefix + snakeCase(symbol.SimpleName(t.Name()), true) + "." + snakeCase(field, true)
	if _, exists := db.places[usual]; exists && columns == nil {
		return []graph.Node{graph.NameOnly(usual)}
	}
	return columns
}

// derivedQueries returns a repository's methods whose names are their queries.
func (p *project) derivedQueries(repository graph.Type) []graph.Method {
	return keep(members(repository), func(m graph.Method) bool {
		declared := slices.ContainsFunc(m.Code().Annotations(), func(a segment.Annotation) bool {
			return strings.HasSuffix(a.Type, "Query") || strings.HasSuffix(a.Type, ".Procedure")
		})
		return m.Is(segment.Abstract) && !declared && len(p.ownTypes(m.Type.Name()+"Impl")) == 0
	})
}

// IsDerivedQuery reports whether Spring Data makes a method's query from its name and parameters.
func IsDerivedQuery(s *graph.Snapshot, m graph.Method) bool {
	p := newProject(s)
	return slices.ContainsFunc(p.repositories(), func(repository graph.Type) bool { return slices.Contains(p.derivedQueries(repository), m) })
}

// IsSameQuery reports whether two names of a repository's method give one query.
func IsSameQuery(a, b string) bool {
	meaning := func(name string) string {
		subject, criteria, _ := strings.Cut(name, "By")
		if hasAnyPrefix(subject, loadingPrefixes...) && !limitsRows().MatchString(subject) {
			subject = loadingPrefixes[0]
		}
		return subject + "By" + criteria
	}
	return strings.Contains(a, "By") && strings.Contains(b, "By") && meaning(a) == meaning(b) || a == b
}

var limitsRows = lazyPattern(`Distinct|First|Top`)

// IsCalledUnseen reports whether a framework may call a method, and so choose its arguments.
func IsCalledUnseen(s *graph.Snapshot, m graph.Method) bool {
	return len(s.Model().EntryPointsOf(m)) > 0 || MayCallBecause(m) != "" ||
		slices.ContainsFunc(ManagedTypes(s), func(managed Managed) bool { return slices.Contains(managed.Methods, m) })
}

// A Criterion is a field's name within that of a derived query, as in findByLastName.
type Criterion struct {
	Method graph.Method
	// Offsets are where it stands in the method's name. With none, it is a step of a
	// longer path, and may be the field of another class.
	Offsets []int
}

// CriteriaOn returns the derived queries that name a field. Capitalized is its name as they spell it.
func CriteriaOn(s *graph.Snapshot, t graph.Type, capitalized string) (found []Criterion) {
	p, word := newProject(s), regexp.MustCompile(regexp.QuoteMeta(capitalized)+`(?:$|[\p{Lu}_])`)
	for _, repository := range p.repositories() {
		stored, ok := p.classStoredBy(repository)
		if !ok {
			continue
		}
		var longer []string
		for super := range stored.Home().Superclasses(stored) {
			for _, f := range fields(super) {
				if len(f.Name()) > len(capitalized) {
					longer = append(longer, strings.ToLower(f.Name()))
				}
			}
		}
		for _, m := range p.derivedQueries(repository) {
			criterion, named := Criterion{Method: m}, false
			for _, at := range word.FindAllStringIndex(m.Name(), -1) {
				before := m.Name()[:at[0]]
				starts := slices.ContainsFunc([]string{"By", "And", "Or", "Asc", "Desc"}, func(w string) bool { return strings.HasSuffix(before, w) })
				switch {
				case !strings.Contains(before, "By"):
				case !starts:
					named = true
				case stored.Extends(t.Name()) && !hasAnyPrefix(strings.ToLower(m.Name()[at[0]:]), longer...):
					criterion.Offsets, named = append(criterion.Offsets, at[0]), true
				}
			}
			if named {
				found = append(found, criterion)
			}
		}
	}
	return found
}

// NamesEachParameter reports whether a mapper's statement can name the method's
// parameters whatever their number and order.
func NamesEachParameter(m graph.Method) bool {
	return !slices.ContainsFunc(parameterAnnotations(m), func(written []segment.Annotation) bool {
		return !slices.ContainsFunc(written, func(a segment.Annotation) bool { return a.Type == mybatis+"Param" })
	})
}

// A Choice is a field or a parameter that Spring fills, with the classes or factory
// methods of the beans that it may get.
type Choice struct {
	Place graph.Place
	Beans []graph.Place
	// Name is that of the field or the parameter, if it is what chooses the one bean.
	Name string
}

// Choices returns every injection.
func Choices(s *graph.Snapshot) (all []Choice) {
	app := applicationOf(s)
	for _, in := range app.injections() {
		choice := Choice{Place: in.place()}
		for _, b := range in.beans {
			choice.Beans = append(choice.Beans, b.place)
		}
		if len(in.beans) == 1 && in.beans[0].derived && in.beans[0].names[0] == in.name() && len(app.container().ofType[in.wanted.name]) > 1 {
			choice.Name = in.name()
		}
		all = append(all, choice)
	}
	return all
}

// ScannerLeft returns the class whose scan of packages finds t, and would not in another package.
func ScannerLeft(s *graph.Snapshot, t graph.Type, pkg string) (graph.Type, bool) {
	p := newProject(s)
	var scanners []string
	switch {
	case slices.Contains(p.mappers(slices.Collect(p.documents("mapper"))), t):
		scanners = []string{"org.mybatis.spring.annotation.MapperScan", springBootApp}
	case p.has(t, jpaEntity):
		scanners = []string{"org.springframework.boot.autoconfigure.domain.EntityScan", springBootApp}
	case slices.Contains(p.repositories(), t):
		scanners = []string{springData + "jpa.repository.config.EnableJpaRepositories", springBootApp}
	case p.has(t, component):
		scanners = []string{contextAnnotation + "ComponentScan", springBootApp}
	}
	for _, name := range scanners {
		for _, u := range p.usesOf(name) {
			scan := scanOf(u)
			if u.owner != t && !u.owner.Is(segment.AnnotationType) && scan.covers(t) && !isScanned(pkg, scan.packages) && onOneClasspath(s, t.Root(), scan.root) {
				return u.owner, true
			}
		}
	}
	return graph.Type{}, false
}
