package panel

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/query"
)

const (
	// drawnResources is how many tables, or queues, get a box each. More share one.
	drawnResources = 10
	// drawnHandlers is how many classes may stand for a project's only module.
	drawnHandlers = 10
)

// drawMap draws the modules with their dependencies, and the tables and queues
// that their entry points lead to. A small project of one module has its handlers
// in place of that.
func drawMap(v *visit, m *query.MapAnswer) *picture {
	p := newPicture("map", v.Here.Only("dependencies"), "Map")
	p.Empty = "No dependency, table or queue"
	handlers := slices.DeleteFunc(slices.Clone(m.Handlers), func(h query.Handler) bool {
		return len(h.Uses)+len(h.Listens)+routesOf(h) == 0
	})
	boxOf := map[string]*node{} // by class
	if len(m.Modules) == 1 && len(handlers) > 0 && len(handlers) <= drawnHandlers {
		for _, h := range handlers {
			name := symbol.ClassPart(h.Class)
			n := &node{Key: h.Class, ID: h.Class, Title: name, Caption: h.EntryPoints[0].Kind, Role: "root", Href: v.Go("map", "symbol", h.Class)}
			if routes := routesOf(h); routes > 0 {
				n.Caption = counted(routes, "route")
			}
			boxOf[h.Class] = p.place(n)
		}
	} else {
		p.addModules(v, m)
		for _, h := range handlers {
			boxOf[h.Class] = p.byKey["module:"+h.Module]
		}
	}
	resource := func(id string) *node {
		prefix := framework.Prefix(id)
		total := map[string]int{framework.TablePrefix: m.Tables, framework.QueuePrefix: m.Queues}[prefix]
		if total <= drawnResources {
			return p.resource(id, v.Go("map", "symbol", id))
		}
		noun := strings.TrimSuffix(prefix, ":")
		return p.place(&node{Key: prefix, Title: counted(total, noun), Caption: "listed below", Role: noun, Href: v.Here.At(noun + "s")})
	}
	for _, h := range handlers {
		from := boxOf[h.Class]
		for _, use := range h.Uses {
			to := boxOf[use.Target]
			if use.Kind != string(framework.HTTP) {
				to = resource(use.Target)
			}
			p.link(from, to, use.Kind)
		}
		for _, queue := range h.Listens {
			p.link(resource(queue), from, string(framework.Message))
		}
	}
	for _, queues := range m.Forwards {
		p.link(resource(queues[0]), resource(queues[1]), string(framework.Message))
	}
	for _, id := range m.Names {
		resource(id)
	}
	p.roomy = true
	p.finish()
	return p
}

func routesOf(h query.Handler) int {
	labels := map[string]bool{}
	for _, e := range h.EntryPoints {
		if isRoute(e) {
			labels[e.Label] = true
		}
	}
	return len(labels)
}

// addModules leaves out a dependency that others imply, unless the address asks for all.
func (p *picture) addModules(v *visit, m *query.MapAnswer) {
	routes, dependsOn := map[string]int{}, map[string][]string{}
	for _, h := range m.Handlers {
		routes[h.Module] += routesOf(h)
	}
	modules := slices.Clone(m.Modules)
	slices.SortStableFunc(modules, func(a, b query.ModuleSummary) int {
		return cmp.Or(routes[b.Name]-routes[a.Name], len(b.DependsOn)-len(a.DependsOn))
	})
	for _, module := range modules {
		n := &node{Key: "module:" + module.Name, ID: module.Name, Title: cmp.Or(module.Name, v.ProjectName()), Caption: counted(module.Classes, "class")}
		n.Selected, n.Href = module.Name != "" && v.Here.Get("module") == module.Name, v.Here.Only("filter", "dependencies")
		if !n.Selected {
			n.Href = n.Href.With("module", module.Name)
		}
		if module.Tests > 0 {
			n.Caption += " · " + counted(module.Tests, "test")
		}
		if routes[module.Name] > 0 {
			n.Entry, n.Role = counted(routes[module.Name], "route"), "root"
		}
		p.place(n)
		dependsOn[module.Name] = module.DependsOn
	}
	all, implied := v.Here.Get("dependencies") == "all", 0
	for _, module := range modules {
		for _, used := range module.DependsOn {
			if !all && leadsAround(dependsOn, module.Name, used) {
				// Without it, no other dependency can be left out on its account.
				dependsOn[module.Name] = slices.DeleteFunc(slices.Clone(dependsOn[module.Name]), func(name string) bool { return name == used })
				implied++
			} else {
				p.link(p.byKey["module:"+module.Name], p.byKey["module:"+used], "depends")
			}
		}
	}
	if all {
		p.Remarks = append(p.Remarks, remark{"Every dependency is drawn.", "Leave out the implied", v.Here.With("dependencies", "")})
	} else if implied > 0 {
		p.Remarks = append(p.Remarks, remark{"Not drawn: " + counted(implied, "implied dependency") + ".", "Draw all", v.Here.With("dependencies", "all")})
	}
}

// leadsAround reports whether one module depends on another by way of a third.
func leadsAround(dependsOn map[string][]string, from, to string) bool {
	seen := map[string]bool{from: true}
	for todo := []string{from}; len(todo) > 0; todo = todo[1:] {
		for _, next := range dependsOn[todo[0]] {
			if next == to && todo[0] != from {
				return true
			}
			if next != to && !seen[next] {
				seen[next], todo = true, append(todo, next)
			}
		}
	}
	return false
}

// resource returns the box of a table, a queue or another name that is not Java.
func (p *picture) resource(id string, href address) *node {
	name := nameOf(id)
	n := &node{Key: id, ID: id, Title: name.Member, Role: strings.TrimSuffix(framework.Prefix(id), ":"), Href: href}
	switch n.Role {
	case "table":
	case "route":
		n.Role, n.Caption = "endpoint", "request"
	default:
		n.Caption = n.Role
	}
	return p.place(n)
}
