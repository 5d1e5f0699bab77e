package panel

import (
	"slices"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/query"
)

// explorerRows is how many rows each level of the explorer lists at once.
const explorerRows = 300

// An explorer is the project's packages, with the types of one package and the
// methods of one type. Unless the address says otherwise, it is open at the
// method whose graph is shown.
type explorer struct {
	Problem  *problem
	Packages []explorerRow
	Pager    *pager
}

type explorerRow struct {
	Label, Detail, Kind, Title string
	Href                       address
	Folder, Open, Current      bool
	Children                   []explorerRow
	Pager                      *pager
}

// The values of the parameters "package" and "class" that are not names.
const (
	unnamedPackage = "."
	noneOpen       = "-"
)

func explore(v *visit, targets []string) explorer {
	openPackage, openClass := v.Here.Get("package"), v.Here.Get("class")
	if openPackage == "" && len(targets) > 0 {
		openClass, _, _ = symbol.Split(targets[0])
		openPackage = packageKey(symbol.Package(openClass))
	}
	r := ask(v, query.Browse{}, 0, 0, "")
	if r.Problem != nil {
		return explorer{Problem: r.Problem}
	}
	var e explorer
	packages := r.Answer.Packages
	at := slices.IndexFunc(packages, func(p query.Package) bool { return packageKey(p.Name) == openPackage })
	packages, e.Pager = pageAround(v, "packagesFrom", explorerRows, packages, at)
	for _, p := range packages {
		key := packageKey(p.Name)
		row := explorerRow{Label: p.Name, Title: p.Name, Detail: grouped(p.Types), Folder: true, Open: key == openPackage}
		if p.Name == "" {
			row.Label = "(unnamed package)"
		}
		if row.Open {
			row.Children, row.Pager = exploreTypes(v, p.Name, openClass, targets)
			key = noneOpen
		}
		row.Href = v.Here.With("package", key, "class", "", "typesFrom", "", "methodsFrom", "")
		e.Packages = append(e.Packages, row)
	}
	return e
}

func packageKey(name string) string {
	if name == "" {
		return unnamedPackage
	}
	return name
}

func exploreTypes(v *visit, packageName, openClass string, targets []string) (rows []explorerRow, p *pager) {
	r := ask(v, query.Browse{Package: &packageName}, 0, 0, "")
	if r.Problem != nil {
		return []explorerRow{{Label: r.Problem.Message, Href: v.Here}}, nil
	}
	at := slices.IndexFunc(r.Answer.Types, func(t query.Type) bool { return t.Name == openClass })
	types, p := pageAround(v, "typesFrom", explorerRows, r.Answer.Types, at)
	for _, t := range types {
		row := explorerRow{Label: symbol.ClassPart(t.Name), Title: t.Name, Kind: t.Kind, Folder: true, Open: t.Name == openClass}
		key := t.Name
		if row.Open {
			row.Children, row.Pager = exploreMethods(v, t.Name, targets)
			key = noneOpen
		}
		row.Href = v.Here.With("package", packageKey(packageName), "class", key, "methodsFrom", "")
		rows = append(rows, row)
	}
	return rows, p
}

func exploreMethods(v *visit, class string, targets []string) (rows []explorerRow, p *pager) {
	r := ask(v, query.Methods{MethodFilter: query.MethodFilter{Type: class}}, 0, 0, "")
	if r.Problem != nil {
		return []explorerRow{{Label: r.Problem.Message, Href: v.Here}}, nil
	}
	own := slices.DeleteFunc(r.Answer.Methods, func(m query.Method) bool {
		owner, _, _ := symbol.Split(m.ID)
		return owner != class
	})
	at := slices.IndexFunc(own, func(m query.Method) bool { return slices.Contains(targets, m.ID) })
	methods, p := pageAround(v, "methodsFrom", explorerRows, own, at)
	for _, m := range methods {
		name := nameOf(m.ID)
		rows = append(rows, explorerRow{
			Label: name.Member, Detail: name.Params, Title: m.ID, Href: centredOn(v, m.ID), Current: len(targets) == 1 && targets[0] == m.ID,
		})
	}
	return rows, p
}
