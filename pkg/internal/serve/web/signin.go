package web

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// maxFormBytes bounds the form that signs a browser in.
const maxFormBytes = 8 << 10

const signInStyle = `html{color-scheme:light dark;font:14px/1.5 system-ui,sans-serif}form{display:grid;gap:10px;max-width:300px;margin:18vh auto;padding:0 16px}` +
	`h1,p{margin:0}h1{font-size:20px}input,button{height:34px;padding:0 10px;border:1px solid #8888;border-radius:6px;font:inherit}` +
	`button{border:0;background:#2d5fe0;color:#fff}[role=alert]{color:light-dark(#c4303a,#ff8a8f)}`

const signInPage = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · jatlas</title><style>%s</style></head>
<body><form method="post"><h1>jatlas</h1>
<label for="token">Type the token that this server was started with. A program sends it as a Bearer token.</label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus>%s
<button>Sign in</button></form></body></html>
`

// offeredTokens returns what a browser may mean as the token. In an address, a "+"
// is a space if a program spelled it, and itself if a person pasted it.
func offeredTokens(w http.ResponseWriter, r *http.Request) []string {
	switch {
	case r.Method == http.MethodPost:
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		return []string{strings.TrimSpace(r.PostFormValue("token"))}
	case r.Method != http.MethodGet:
		return nil
	}
	pasted, _ := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, "+", "%2B"))
	return []string{r.URL.Query().Get("token"), pasted.Get("token")}
}

// admitBrowser answers a request for the panel that has no cookie.
func (g guard) admitBrowser(w http.ResponseWriter, r *http.Request) {
	complaint := ""
	for _, token := range offeredTokens(w, r) {
		if g.matches(digest(token)) {
			g.signIn(w, r)
			return
		}
		if token != "" {
			complaint = `<p role="alert">That is not the token.</p>`
		}
	}
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		demandToken(w, tokenAdvice)
		return
	}
	style := sha256.Sum256([]byte(signInStyle))
	h := w.Header()
	h.Set("WWW-Authenticate", challenge)
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Cache-Control", "no-store")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(style[:])+"'; form-action 'self'; frame-ancestors 'none'")
	w.WriteHeader(http.StatusUnauthorized)
	fmt.Fprintf(w, signInPage, signInStyle, complaint)
}

// signIn trades the token for a cookie, and takes it out of the address bar.
func (g guard) signIn(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: g.cookie, Value: g.secret, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	rest := r.URL.Query()
	rest.Del("token")
	http.Redirect(w, r, (&url.URL{Path: r.URL.Path, RawQuery: rest.Encode()}).String(), http.StatusSeeOther)
}
