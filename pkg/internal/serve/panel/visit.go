package panel

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/web"
)

// A visit is one request for a view. Every view's data embeds it, so that
// templates can make links.
type visit struct {
	View    view
	Here    address
	Project web.Project

	panel   *panel
	request *http.Request
	// notFound says why the address leads nowhere.
	notFound error
}

func (p *panel) newVisit(r *http.Request) *visit {
	projects := p.server.Config().Projects
	v := &visit{Here: address{path: r.URL.Path, params: r.URL.Query()}, Project: projects[0], panel: p, request: r}
	if name := v.Here.Get("project"); name != "" {
		if i := slices.IndexFunc(projects, func(p web.Project) bool { return p.Root == name }); i >= 0 {
			v.Project = projects[i]
		} else {
			v.Here = v.Here.With("project", "")
			v.notFound = notice.Bad("no-project", "this server does not serve "+name, `Choose another project, or name this one to "jatlas serve".`)
		}
	}
	if i := slices.IndexFunc(p.views, func(view view) bool { return view.Path == r.URL.Path }); i >= 0 {
		v.View = p.views[i]
	} else {
		v.View.Title = "Not found"
		v.notFound = notice.Bad("no-page", "there is no page "+r.URL.Path, "Choose a view above.")
	}
	return v
}

// A reply is an answer, or the problem that stands in its place.
type reply[A query.Answer] struct {
	Answer  A
	Problem *problem
}

// ask puts a question about the visit's project. A failure's candidates link
// to this address with the named parameter changed.
func ask[A query.Answer](v *visit, q query.QuestionFor[A], offset, limit int, parameter string) reply[A] {
	answer, err := v.put(q, offset, limit)
	if err != nil {
		return reply[A]{Problem: v.problemOf(err, parameter)}
	}
	return reply[A]{Answer: answer.(A)}
}

// put is ask for a question of any type.
func (v *visit) put(q query.Question, offset, limit int) (query.Answer, error) {
	config := v.panel.server.Config()
	ctx := v.request.Context()
	if config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, config.Timeout)
		defer cancel()
	}
	request := query.Request{Question: q, Options: config.Defaults}
	request.Offset, request.Limit = offset, limit
	if err := request.Validate(); err != nil {
		return nil, err
	}
	return v.Project.Service.Ask(ctx, request, nil)
}

// Prebuilt reports whether the server answers from given classes, and so runs no build.
func (v *visit) Prebuilt() bool { return len(v.panel.server.Config().Defaults.View.Classes) > 0 }

// A problem is a failure as a page shows it.
type problem struct {
	Message, Action string
	// Detail is what follows the message's first line, such as a program's output.
	Detail     string
	Candidates []link
	// Retry is empty if asking again would not help.
	Retry string
}

type link struct{ Text, Href string }

// problemOf renders a failure. See [ask] for the parameter.
func (v *visit) problemOf(err error, parameter string) *problem {
	failure := notice.AsError(err)
	p := &problem{Action: inPanelTerms(failure.Action)}
	p.Message, p.Detail, _ = strings.Cut(sentence(failure.Message), "\n")
	p.Message = strings.TrimRight(p.Message, ": ")
	if failure.Blame == notice.CannotAnswer {
		p.Retry = v.Here.String()
	}
	if cause, _, guesses := strings.Cut(p.Message, "; did you mean"); guesses && len(failure.Candidates) > 0 {
		p.Message, p.Action = cause, "Did you mean one of these?"
	}
	for _, name := range failure.Candidates {
		candidate := link{Text: name}
		if parameter != "" {
			// The member that was asked for is still wanted, of the class that was meant.
			if _, member, found := strings.Cut(v.Here.Get(parameter), "#"); found && !strings.ContainsAny(name, "#:") {
				candidate.Text += "#" + member
			}
			candidate.Href = v.Here.With(parameter, candidate.Text).String()
		}
		p.Candidates = append(p.Candidates, candidate)
	}
	return p
}

// Go returns the address of a view, in this project, with the given names and values.
func (v *visit) Go(view string, pairs ...any) address {
	to := v.Here.Only().With(pairs...)
	to.path = root + strings.TrimPrefix(view, "status")
	return to
}

// A projectChoice is one entry of the switcher.
type projectChoice struct {
	Name, Root string
	Href       address
	Current    bool
}

// Projects lists what the server serves.
func (v *visit) Projects() []projectChoice {
	var choices []projectChoice
	for _, p := range v.panel.server.Config().Projects {
		choices = append(choices, projectChoice{filepath.Base(p.Root), p.Root, v.Go(v.View.Name, "project", p.Root), p.Root == v.Project.Root})
	}
	return choices
}

// ProjectName returns the name of the project's folder.
func (v *visit) ProjectName() string { return filepath.Base(v.Project.Root) }

// A name is an ID in the parts that a page sets differently.
type name struct {
	ID string
	// Owner is a member's class without its package, or the prefix of a node that is not Java.
	Owner, Member, Params string
}

func nameOf(id string) name {
	owner, member, params := symbol.Split(id)
	if prefix := framework.Prefix(id); prefix == framework.SQLPrefix {
		// A statement's namespace is as long as a class's name.
		namespace := symbol.Package(id[len(prefix):])
		return name{ID: id, Owner: prefix + strings.TrimPrefix(symbol.ClassPart(namespace)+".", "."), Member: symbol.ClassPart(id[len(prefix):])}
	} else if prefix != "" {
		return name{ID: id, Owner: prefix, Member: id[len(prefix):]}
	}
	if member == "" {
		return name{ID: id, Member: symbol.ClassPart(owner)}
	}
	return name{ID: id, Owner: symbol.ClassPart(owner) + "#", Member: member, Params: symbol.ShortParams(params)}
}

// String returns the name as a page shows it.
func (n name) String() string { return n.Owner + n.Member + n.Params }

// A ref is a name that links to what there is to say of it.
type ref struct {
	name
	Href address
}

// Ref links an ID to its call graph, or if it is no code, to its flow.
func (v *visit) Ref(id string) ref {
	if prefix := framework.Prefix(id); prefix != "" && prefix != framework.SQLPrefix && prefix != framework.BeanPrefix {
		return ref{nameOf(id), v.Go("map", "symbol", id)}
	}
	return ref{nameOf(id), v.Go("graph", "symbol", id)}
}

// SourceOf returns the address of the source of a type, a member or a name that is not Java.
func (v *visit) SourceOf(id string) address {
	if owner, member, _ := symbol.Split(id); framework.Prefix(id) == "" {
		return v.Go("search", "type", owner, "method", member)
	}
	return v.Go("search", "type", id)
}

// A place is a line of the project. Its link shows the file in a browser, and
// opens it in VS Code.
type place struct {
	query.Location
	Short string
	Href  address
}

// Place links a location to its file.
func (v *visit) Place(at query.Location) place {
	short := query.Location{File: path.Base(at.File), Line: at.Line}
	return place{at, short.Place(), v.Go("search", "file", at.File, "line", at.Line)}
}

// A step is one method of a chain of calls, with the call that leads on from it.
type step struct {
	Ref  ref
	Kind string
	Site place
}

// Chain spells calls that follow one another. A lambda's own step is folded
// into that of the method it is written in.
func (v *visit) Chain(calls []query.Call) []step {
	var steps []step
	for i, call := range calls {
		if !call.MakesOwnLambda() {
			steps = append(steps, step{v.Ref(call.Caller), call.Kind, v.Place(call.Location)})
		}
		if i == len(calls)-1 {
			steps = append(steps, step{Ref: v.Ref(call.Callee)})
		}
	}
	return steps
}

// merged returns the notes and the completeness of several answers as one.
func merged(outcomes ...query.Outcome) query.Outcome {
	all := query.Outcome{Complete: true}
	for _, o := range outcomes {
		all.Complete = all.Complete && o.Complete
		for _, note := range o.Notes {
			if !slices.Contains(all.Notes, note) {
				all.Notes = append(all.Notes, note)
			}
		}
	}
	return all
}

// choice returns a parameter if it is among those allowed, or else the first of them.
func (v *visit) choice(parameter string, allowed ...string) string {
	return allowed[max(slices.Index(allowed, cmp.Or(v.Here.Get(parameter), allowed[0])), 0)]
}
