package framework

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	springClients = "org.springframework.web.client."
	webClient     = "org.springframework.web.reactive.function.client.WebClient"
	requestEntity = "org.springframework.http.RequestEntity"
	requestLine   = "feign.RequestLine"
	proxyFactory  = "org.springframework.web.service.invoker.HttpServiceProxyFactory"
)

// A request is a call over HTTP that the project may make.
type request struct {
	verb    string // "" if it is not known
	address string // with holes
}

// A clientMethod is a method of an interface that a framework implements with a request.
type clientMethod struct {
	use
	client graph.Type
	node   graph.Node
}

// requestSites are the calls that make requests, by how they are read.
type requestSites struct{ templates, fluent, started []apiSite }

func (p *project) requestSites() requestSites {
	return requestSites{
		p.sitesOf("getForObject getForEntity postForObject postForEntity postForLocation put patchForObject delete headForHeaders optionsForAllow exchange execute",
			springClients+"RestTemplate", springClients+"RestOperations"),
		p.sitesOf("get post put patch delete head options method", springClients+"RestClient", webClient),
		p.requestStarts(),
	}
}

func (s requestSites) all() []apiSite { return slices.Concat(s.templates, s.fluent, s.started) }

// httpClients links the project's requests to the routes that they hit. It must come after
// the routes are entered.
func (d *description) httpClients() {
	s, app, model, declared := d.Snapshot, d.app, d.model, d.clientMethods()
	sites := sync.OnceValue(func() requestSites { return newProject(s).requestSites() })
	clients, routes := map[graph.Method]bool{}, map[graph.Method]bool{}
	for _, m := range declared {
		clients[m.method] = true
	}
	app.unrouted = map[graph.Type][]graph.EntryPoint{}
	for key := range d.entered {
		if key.kind == KindHTTP && isUnrouted(key.label) {
			app.unrouted[key.method.Type] = append(app.unrouted[key.method.Type], graph.EntryPoint{Kind: key.kind, Label: key.label, Method: key.method})
		} else if key.kind == KindHTTP {
			routes[key.method] = true
		}
	}
	app.makesRequests = func() bool { return len(declared)+len(sites().all()) > 0 }
	app.requests = sync.OnceValue(func() *requestLinks {
		if !app.makesRequests() {
			return newRequestLinks(app, nil)
		}
		r := newCodeReader(s, app)
		l := newRequestLinks(app, model.EntryPoints())
		l.hasGateway = hasGateway(s)
		link := func(at graph.Place, one request) { l.link(at.Method.Node(), at, one) }
		for _, site := range sites().templates {
			eachTarget(r, site, r.templateRequests, link)
		}
		for _, site := range sites().fluent {
			eachTarget(r, site, r.fluentRequests, link)
		}
		for _, site := range sites().started {
			eachTarget(r, site, r.startedRequests, link)
		}
		for _, m := range declared {
			for _, one := range r.declaredRequests(m) {
				l.link(m.node, graph.Place{Method: m.method}, one)
			}
		}
		return l
	})
	senders := withCallers(func() []apiSite { return sites().all() }, clients)
	d.deferLinkSet(RoutePrefix, senders, func(m graph.Method) bool { return routes[m] }, func() *linkSet { return app.requests().linkSet })
}

// clientMethods returns the methods of Feign's, Retrofit's and Spring's interface clients. An
// interface that only a controller implements is no client, unless code makes one of it.
func (d *description) clientMethods() (all []clientMethod) {
	var clients typeSet
	for _, t := range d.bearers(append(retrofitMarks(), feignClientMark, requestLine)...) {
		clients.add(t)
	}
	for _, t := range d.bearers(httpExchange) {
		isController := func(class graph.Type) bool { return d.has(class, controller) }
		madeInCode := func(site apiSite) bool { return slices.Contains(namedBy(site.holder, segment.OpClass), t.Name()) }
		if !slices.ContainsFunc(classesUnder([]graph.Type{t}), isController) || slices.ContainsFunc(d.sitesOf("createClient", proxyFactory), madeInCode) {
			clients.add(t)
		}
	}
	for _, t := range keep(clients.list, func(t graph.Type) bool { return t.Is(segment.Interface) }) {
		d.model.AddProxied(t)
		for _, super := range springOrder(t) {
			for _, u := range d.usesIn(super) {
				if u.method.Valid() && u.method.Is(segment.Abstract) && slices.Contains(append(retrofitMarks(), requestMapping, httpExchange, requestLine), u.name) {
					all = append(all, clientMethod{u, t, d.model.Member(t, u.method)})
				}
			}
		}
	}
	return all
}

func requestsTo(verbs, addresses []string) (requests []request) {
	for _, verb := range orElse(verbs, "") {
		for _, address := range orElse(addresses, graph.Hole) {
			requests = append(requests, request{verb, address})
		}
	}
	return requests
}

// verbsNamedBy returns the verb that a method's name starts with, if any.
func verbsNamedBy(method string) []string {
	return keep(httpVerbs, func(verb string) bool { return strings.HasPrefix(method, strings.ToLower(verb)) })
}

// verbsOf returns the verb of a call: by its name, or by an argument.
func verbsOf(c graph.Call) []string {
	if i := slices.Index(paramsOf(c), "org.springframework.http.HttpMethod"); i >= 0 {
		return keep(constantsOf(c.Argument(i)), func(name string) bool { return slices.Contains(httpVerbs, name) })
	}
	return verbsNamedBy(c.Symbol().Member)
}

func (r *codeReader) templateRequests(c graph.Call) []request {
	verbs, targets := verbsOf(c), r.addresses(c.Argument(0), graph.Hole, 0)
	if slices.Contains(paramsOf(c), requestEntity) {
		targets = nil
		for _, made := range callsBehind(c.Argument(0)) {
			i := slices.IndexFunc(paramsOf(made), func(param string) bool { return param == javaString || param == javaURI })
			if some := verbsOf(made); len(some) > 0 && i >= 0 && made.Symbol().Class == requestEntity {
				verbs, targets = appendNew(verbs, some...), appendNew(targets, r.addresses(made.Argument(i), graph.Hole, 0)...)
			}
		}
	}
	return requestsTo(verbs, combine(r.baseAddresses(c.Receiver(), 0), targets, underBase))
}

func (r *codeReader) fluentRequests(c graph.Call) []request {
	var targets []string
	calls := callsAfter(c)
	for _, next := range keep(calls, func(next graph.Call) bool { return next.Symbol().Member == "uri" }) {
		targets = appendNew(targets, r.addresses(next.Argument(0), graph.Hole, 0)...)
	}
	if len(targets) == 0 && slices.ContainsFunc(calls, func(next graph.Call) bool { return hasAnyPrefix(next.Symbol().Member, "retrieve", "exchange") }) {
		targets = []string{""}
	}
	return requestsTo(verbsOf(c), combine(r.baseAddresses(c.Receiver(), 0), targets, underBase))
}

func (r *codeReader) declaredRequests(m clientMethod) []request {
	if strings.HasPrefix(m.name, retrofit) {
		return r.retrofitRequests(m)
	}
	class, _ := r.onType(springOrder(m.client), httpExchange, requestMapping)
	filled := func(texts ...string) (all []string) {
		for _, text := range orElse(texts, "") {
			all = appendNew(all, r.app.textsOf(m.client, text)...)
		}
		return all
	}
	verbs, paths := slices.Concat(m.texts("method"), class.texts("method")), m.texts("path", "url", "value")
	if m.name == requestLine {
		verb, path := splitRoute(m.text("value"))
		verbs, paths = []string{verb}, []string{path}
	}
	var bases []string
	if feign, ok := r.onType([]graph.Type{m.client}, feignClientMark); ok {
		for _, url := range filled(feign.texts("url")...) {
			for _, name := range filled(feign.texts("name", "value", "serviceId")...) {
				for _, set := range r.app.serviceSetting(m.client, "spring.cloud.openfeign.client.config."+name+".url", "") {
					base := cmp.Or(url, set, name)
					if !strings.Contains(base, "://") && !strings.HasPrefix(base, graph.Hole) {
						base = "http://" + base
					}
					bases = appendNew(bases, base)
				}
			}
		}
		bases, verbs = combine(bases, filled(feign.texts("path")...), underBase), orElse(verbs, "GET")
	}
	bases = appendNew(bases, r.basesOfClient(m.client, r.sitesOf("createClient", proxyFactory))...)
	addresses := combine(combine(orElse(bases, ""), filled(class.texts("path", "url", "value")...), underBase), filled(paths...), underBase)
	if slices.Contains(symbol.Params(m.method.Descriptor()), javaURI) { // the caller gives the address
		addresses = []string{graph.Hole}
	}
	return requestsTo(verbs, addresses)
}

// basesOfClient returns the base addresses of the factories that make an interface's client at the sites.
func (r *codeReader) basesOfClient(client graph.Type, sites []apiSite) (bases []string) {
	for _, site := range sites {
		for _, c := range r.callsAt(site) {
			isClient := func(v graph.Value) bool { return v.Kind == graph.ValueClass && v.Text == client.Name() }
			if !site.holder.Type.Root().Test && slices.ContainsFunc(c.Argument(0), isClient) {
				bases = appendNew(bases, r.baseAddresses(c.Receiver(), 0)...)
			}
		}
	}
	return bases
}

// underBase resolves an address against a client's base, which is "" if it has none that is known.
func underBase(base, address string) string {
	switch {
	case base == "" || strings.Contains(address, "://"):
		return address
	case address == "":
		return base
	}
	return strings.TrimSuffix(base, "/") + rooted(address)
}

// baseAddresses returns the base of a client, or of the factory that wraps one.
func (r *codeReader) baseAddresses(client graph.Values, depth int) (bases []string) {
	for _, v := range client {
		var found []string
		calls := callsBehind(graph.Values{v})
		for _, c := range calls { // the last that sets it wins
			if len(found) == 0 {
				found = r.baseSetBy(c, depth)
			}
		}
		if len(found) == 0 && len(calls) > 0 { // a setter, or a builder's method whose result is not used
			for _, c := range calls[len(calls)-1].Next() {
				found = appendNew(found, r.baseSetBy(c, depth)...)
			}
		}
		bases = appendNew(bases, orElse(found, "")...)
	}
	return orElse(bases, "")
}

func (r *codeReader) baseSetBy(c graph.Call, depth int) []string {
	called, params := c.Symbol(), paramsOf(c)
	switch {
	case len(params) == 0 || depth > 8:
	case params[0] == javaString || params[0] == javaURI:
		if slices.Contains([]string{"baseUrl", "rootUri", "create"}, called.Member) || called.Member == symbol.Constructor && strings.Contains(called.Class, "Uri") {
			return r.addresses(c.Argument(0), graph.Hole, 0)
		}
	case slices.Contains([]string{"builder", "builderFor", "create", "forClient", "exchangeAdapter", "uriBuilderFactory", "uriTemplateHandler", "setUriTemplateHandler"}, called.Member):
		return slices.DeleteFunc(r.baseAddresses(c.Argument(0), depth+1), func(base string) bool { return base == "" })
	}
	return nil
}

const javaURI = "java.net.URI"

// maxAddresses is the most texts that are told apart. More come of a general builder of addresses, and say nothing.
const maxAddresses = 64

// addresses returns the texts of strings, URIs and the builders of URIs. A builder that
// comes from out of sight starts with the text given.
func (r *codeReader) addresses(values graph.Values, given string, depth int) (texts []string) {
	for _, v := range values {
		key := addressKey{v, given}
		found, known := r.addressed[key]
		if !known {
			r.addressed[key] = []string{graph.Hole} // for one that is made of itself
			found = r.address(v, given, depth)
			r.addressed[key] = found
		}
		if texts = appendNew(texts, found...); len(texts) > maxAddresses {
			return []string{graph.Hole}
		}
	}
	return texts
}

type addressKey struct {
	graph.Value
	given string
}

func (r *codeReader) address(v graph.Value, given string, depth int) []string {
	c := v.Call
	called := c.Symbol()
	before := func() []string { return r.addresses(c.Receiver(), given, depth+1) }
	argument := func() []string { return r.addresses(c.Argument(0), graph.Hole, depth+1) }
	body, isLambda := v.Body()
	isAddress := slices.Contains([]string{javaURI, javaURL, "okhttp3.HttpUrl"}, called.Class)
	switch {
	case v.Kind == graph.ValueString:
		return []string{v.Text}
	case depth > 24:
	case isLambda:
		return r.addresses(r.Returns(body), "", depth+1)
	case !c.Valid() && strings.HasSuffix(v.Text, "UriBuilder"):
		return []string{given}
	case isAddress && len(paramsOf(c)) == 1 && slices.Contains([]string{"create", "parse", "get", symbol.Constructor}, called.Member):
		return argument()
	case isAddress && slices.Contains([]string{"toString", "toURL", "toURI"}, called.Member):
		return before()
	case called.Member == "getProperty" && hasAnyPrefix(called.Class, "org.springframework.core.env."):
		return combine(argument(), []string{""}, func(key, _ string) string { return r.app.textsOf(c.Place().Method.Type, "${"+key+"}")[0] })
	case hasAnyPrefix(called.Class, "org.springframework.web.util.Uri"):
		switch called.Member {
		case "fromHttpUrl", "fromUriString", "fromUri", "fromPath":
			return argument()
		case "newInstance":
			return []string{""}
		case "path":
			return combine(before(), argument(), func(head, tail string) string { return head + tail })
		case "pathSegment":
			texts := before()
			for _, item := range r.itemsPassed(c, 0) {
				texts = combine(texts, item.Strings(), underBase)
			}
			return texts
		case "host":
			return combine(argument(), before(), func(host, rest string) string { return underBase("http://"+host, rest) })
		case "port":
			return combine(before(), c.Argument(0).Strings(), func(head, port string) string { return head + ":" + port })
		case "replacePath", "uri", "uriComponents":
		default: // the query, the encoding and the variables leave the route as it is
			return before()
		}
	}
	return []string{graph.Hole}
}
