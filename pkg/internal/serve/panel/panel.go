// Package panel serves the pages under /ui/, for browsers and for the VS Code
// extension.
//
// A view is one of the pages, and its address holds all of its state. A
// plain request for an address gets the shell: the stylesheet, the scripts and
// no data. The scripts ask for the same address again with [scriptHeader], get
// the view as HTML, and patch it into the shell. A page of another site cannot
// send that header, so it can cause no question and no action. Nothing may
// frame the panel: the extension puts the shell in a webview of its own and
// relays the scripts' requests.
//
// Every answer comes from a [query.Service]. Checks of host, origin and token
// are package web's.
package panel

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"html/template"
	"io/fs"
	"net/http"

	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/mcp"
	"jatlas/pkg/internal/serve/web"
)

//go:embed static templates
var files embed.FS

const (
	root         = web.PanelPath
	scriptHeader = "Jatlas-Panel"
	policy       = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)

// Options say how clients reach the server, for the entries that they copy.
type Options struct {
	URL        string // with no final slash
	NeedsToken bool
}

// A view is one tab of the panel. Its name is also that of its template and its icon.
type view struct {
	Name, Path, Title string
	// load asks the questions, and returns what the template shows.
	load func(*visit) any
	// posts is set if the view has actions.
	posts bool
}

type panel struct {
	ctx       context.Context
	server    *mcp.Server
	options   Options
	views     []view
	templates *template.Template
	// runs and rescans hold each project's latest.
	runs    jobs[*query.RunTestsAnswer]
	rescans jobs[*query.ScanAnswer]
}

// New returns the handler of every path under /ui/. What it starts in the background ends with ctx.
func New(ctx context.Context, server *mcp.Server, options Options) http.Handler {
	p := &panel{
		ctx:       ctx,
		server:    server,
		options:   options,
		templates: template.Must(template.New("").Funcs(templateFuncs()).ParseFS(files, "templates/*.html")),
		views: []view{
			{Name: "map", Path: web.MapPath, Title: "Map", load: loadMap},
			{Name: "search", Path: root + "search", Title: "Search", load: loadSearch},
			{Name: "graph", Path: root + "graph", Title: "Call graph", load: loadGraph},
			{Name: "impact", Path: root + "impact", Title: "Impact", load: loadImpact, posts: true},
			{Name: "tools", Path: root + "tools", Title: "Tools", load: loadTools, posts: true},
			{Name: "guide", Path: root + "guide", Title: "Guide", load: loadGuide},
			{Name: "status", Path: root, Title: "Status", load: loadStatus, posts: true},
		},
	}
	mux := http.NewServeMux()
	mux.HandleFunc(root, p.serveView)
	static, _ := fs.Sub(files, "static")
	mux.Handle("GET "+root+"static/{file}", http.StripPrefix(root+"static", http.FileServerFS(static)))
	mux.HandleFunc("GET "+root+"projects", p.serveProjects)
	mux.HandleFunc("GET "+root+"state", p.serveState)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// fromScript reports whether the panel's own script, or a program, sent r.
func fromScript(r *http.Request) bool { return r.Header.Get(scriptHeader) != "" }

func refuse(w http.ResponseWriter) {
	http.Error(w, "Only the panel's own pages may ask this. Open "+root+".", http.StatusForbidden)
}

// A frame is what surrounds every view.
type frame struct {
	*visit
	Views []view
	// Body is empty in the shell.
	Body template.HTML
}

func (p *panel) serveView(w http.ResponseWriter, r *http.Request) {
	v := p.newVisit(r)
	switch {
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
	case r.Method != http.MethodPost || !v.View.posts:
		http.Error(w, "This page has no actions.", http.StatusMethodNotAllowed)
		return
	case !fromScript(r):
		refuse(w)
		return
	}
	page := frame{visit: v, Views: p.views}
	var out bytes.Buffer
	var err error
	switch {
	case !fromScript(r):
	case v.notFound != nil:
		err = p.templates.ExecuteTemplate(&out, "lost", v.problemOf(v.notFound, ""))
	default:
		data := v.View.load(v)
		if file, ok := data.(download); ok {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = w.Write([]byte(file))
			return
		}
		name := v.View.Name
		if only, ok := data.(part); ok {
			name, data = only.template, only.data
		}
		err = p.templates.ExecuteTemplate(&out, name, data)
	}
	if err == nil {
		page.Body = template.HTML(out.String())
		out.Reset()
		err = p.templates.ExecuteTemplate(&out, "frame", page)
	}
	if err != nil {
		http.Error(w, "jatlas has a fault: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.View.load == nil {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = out.WriteTo(w)
}

// A download is text that a view returns in place of a page.
type download string

// A part is what a view returns to be shown by another template than its own.
type part struct {
	template string
	data     any
}

// serveProjects lists the roots, by which the extension knows whether this
// server is of use to its workspace.
func (p *panel) serveProjects(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, p.server.Config().Projects.Roots())
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}
