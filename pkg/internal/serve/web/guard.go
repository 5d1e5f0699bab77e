package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A guard keeps web pages of other sites away from a server, and callers without
// the token. Where there is no token, it keeps the machine's other users away.
type guard struct {
	// names are the host names, beside loopback, that mean this server.
	names []string
	// anyAddress admits every IP address as a host. A page cannot rebind one.
	anyAddress bool
	// secret is the token's digest, or empty if there is no token.
	secret string
	// cookie carries the secret for the panel. Its name has the port, because
	// browsers share cookies between ports.
	cookie string
}

func newGuard(opts Options, bound *net.TCPAddr) guard {
	g := guard{
		names:      append([]string{opts.Host}, opts.AllowHosts...),
		anyAddress: !bound.IP.IsLoopback(),
		cookie:     "jatlas-" + strconv.Itoa(bound.Port),
	}
	if name, err := os.Hostname(); err == nil && g.anyAddress {
		g.names = append(g.names, name)
	}
	if opts.Token != "" {
		g.secret = digest(opts.Token)
	}
	return g
}

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func (g guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := &url.URL{Host: r.Host}
		forBrowser := r.URL.Path == "/" || strings.HasPrefix(r.URL.Path+"/", PanelPath)
		switch {
		case !g.isOurs(host.Hostname()):
			http.Error(w, "Foreign Host header. Use localhost, or start jatlas serve with --allow-host.", http.StatusForbidden)
		case !g.isOwnOrigin(r.Header.Get("Origin"), host):
			http.Error(w, "Foreign Origin header. Pages of other sites may not use jatlas.", http.StatusForbidden)
		case r.URL.Path == HealthPath || g.secret == "" && isFromOwnUser(r) || g.hasBearer(r):
			next.ServeHTTP(w, r)
		case g.secret == "":
			demandToken(w, "This server answers only the user who started it, and the system does not say that you are. "+
				"To let others in, start jatlas serve with JATLAS_TOKEN, and give them the token.")
		case !forBrowser:
			demandToken(w, tokenAdvice)
		case g.hasCookie(r) && !r.URL.Query().Has("token"):
			next.ServeHTTP(w, r)
		default:
			g.admitBrowser(w, r)
		}
	})
}

const (
	challenge   = `Bearer realm="jatlas"`
	tokenAdvice = `Send "Authorization: Bearer TOKEN", or open /ui/ in a browser and type it.`
)

func demandToken(w http.ResponseWriter, advice string) {
	w.Header().Set("WWW-Authenticate", challenge)
	http.Error(w, advice, http.StatusUnauthorized)
}

func (g guard) isOurs(host string) bool {
	return isLoopback(host) || g.anyAddress && net.ParseIP(host) != nil ||
		slices.ContainsFunc(g.names, func(name string) bool { return strings.EqualFold(name, host) })
}

// isOwnOrigin admits requests from no page and from the server's own. A page on
// another port of this machine is another site.
func (g guard) isOwnOrigin(origin string, host *url.URL) bool {
	if origin == "" {
		return true
	}
	page, err := url.Parse(origin)
	if err != nil || page.Scheme != "http" && page.Scheme != "https" || page.Port() != host.Port() {
		return false
	}
	return strings.EqualFold(page.Hostname(), host.Hostname()) || isLoopback(page.Hostname()) && isLoopback(host.Hostname())
}

func (g guard) matches(secret string) bool {
	return subtle.ConstantTimeCompare([]byte(secret), []byte(g.secret)) == 1
}

func (g guard) hasBearer(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && g.matches(digest(strings.TrimSpace(token)))
}

func (g guard) hasCookie(r *http.Request) bool {
	cookie, err := r.Cookie(g.cookie)
	return err == nil && g.matches(cookie.Value)
}
