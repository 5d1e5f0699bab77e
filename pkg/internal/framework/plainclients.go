package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	javaURL  = "java.net.URL"
	retrofit = "retrofit2.http."
)

// requestStarts returns the sites at which a request is begun for a client that is not Spring's.
func (p *project) requestStarts() []apiSite {
	var classes []string
	for _, verb := range httpVerbs {
		for _, pkg := range []string{"org.apache.http.client.methods.", "org.apache.hc.client5.http.classic.methods."} {
			classes = append(classes, pkg+"Http"+verb[:1]+strings.ToLower(verb[1:]))
		}
	}
	classes = append(classes, "okhttp3.Request$Builder", "org.apache.commons.httpclient.methods.GetMethod", "org.apache.commons.httpclient.methods.PostMethod")
	connections := keep(p.librarySites("openConnection"), func(site apiSite) bool {
		// A URL may also be that of a file or a resource.
		return site.Ref.Owner() == javaURL && slices.ContainsFunc(slices.Collect(site.holder.Code().Sites()), func(other segment.Site) bool {
			return strings.HasSuffix(other.Ref.Owner(), ".HttpURLConnection") || strings.HasSuffix(other.Ref.Owner(), ".HttpsURLConnection")
		})
	})
	return slices.Concat(connections, p.sitesOf(symbol.Constructor, classes...), p.sitesOf("newBuilder", "java.net.http.HttpRequest"),
		p.sitesOf("target", "jakarta.ws.rs.client.Client"),
		p.sitesOf("get post put patch delete head options Get Post Put Patch Delete Head Options",
			"org.apache.http.client.methods.RequestBuilder", "org.apache.http.client.fluent.Request", "org.apache.hc.client5.http.fluent.Request",
			"org.apache.hc.core5.http.io.support.ClassicRequestBuilder", "org.apache.hc.client5.http.async.methods.SimpleRequestBuilder",
			"cn.hutool.http.HttpUtil", "cn.hutool.http.HttpRequest", "kong.unirest.Unirest", "kong.unirest.core.Unirest"))
}

// startedRequests reads a request from the call that begins it, and from those on its result.
func (r *codeReader) startedRequests(start graph.Call) []request {
	var verbs, targets, usual []string
	if class := start.Symbol().Class; class == javaURL {
		targets = r.addresses(start.Receiver(), graph.Hole, 0)
	} else {
		name := strings.TrimSuffix(strings.TrimPrefix(symbol.SimpleName(class), "Http"), "Method")
		verbs = keep(httpVerbs, func(verb string) bool { return strings.EqualFold(verb, name) })
	}
	for _, c := range callsAfter(start) {
		name, takesText := c.Symbol().Member, len(paramsOf(c)) > 0 && slices.Contains([]string{javaString, javaURI, javaURL, "okhttp3.HttpUrl"}, paramsOf(c)[0])
		if !hasAnyPrefix(c.Symbol().Class, "java.util.", "java.lang.") {
			verbs = appendNew(verbs, keep(httpVerbs, func(verb string) bool { return strings.EqualFold(verb, name) })...)
		}
		switch {
		case name == "build":
			usual = []string{"GET"}
		case !takesText:
		case c == start || slices.Contains([]string{"uri", "url", "setURI", "setUri"}, name):
			targets = appendNew(targets, r.addresses(c.Argument(0), graph.Hole, 0)...)
		case name == "path":
			targets = combine(targets, c.Argument(0).Strings(), underBase)
		case name == "method" || name == "setRequestMethod":
			for _, verb := range c.Argument(0).Strings() {
				verbs = appendNew(verbs, map[bool]string{false: verb}[hasHole(verb)])
			}
		}
	}
	if len(verbs) == 0 {
		verbs = usual
	}
	return requestsTo(verbs, targets)
}

// retrofitMarks are the annotations of Retrofit's methods.
func retrofitMarks() []string {
	return combine([]string{retrofit}, httpVerbs, func(pkg, verb string) string { return pkg + verb })
}

// retrofitRequests resolves a method's path against the base of each Retrofit that makes its interface.
func (r *codeReader) retrofitRequests(m clientMethod) []request {
	var addresses []string
	path := orElse(m.texts("value"), graph.Hole)[0]
	for _, base := range orElse(r.basesOfClient(m.client, r.sitesOf("create", "retrofit2.Retrofit")), "") {
		if scheme, host, port, _ := splitAddress(base); scheme != "" && strings.HasPrefix(path, "/") {
			base = scheme + "://" + strings.TrimSuffix(host+":"+port, ":")
		}
		addresses = appendNew(addresses, underBase(cmp.Or(base, graph.Hole), path))
	}
	return requestsTo([]string{strings.TrimPrefix(m.name, retrofit)}, addresses)
}
