package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
)

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// door lets in only the user. Any page in their browser can send requests to loopback, and so can any other user of the machine.
type door struct {
	host, port string
	// A browser sends a cookie to every port of a host, so the cookie is not the token.
	token, once, session string
	spent                atomic.Bool
}

func newDoor(address net.Addr) *door {
	host, port, _ := net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return &door{host: host, port: port, token: rand.Text(), once: rand.Text(), session: rand.Text()}
}

func (d *door) url(token string) string {
	return "http://" + net.JoinHostPort(d.host, d.port) + "/?token=" + token
}

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// ours refuses the names that somebody else's DNS could point here.
func ours(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	own, _ := os.Hostname()
	return net.ParseIP(host) != nil || strings.EqualFold(host, "localhost") || strings.EqualFold(host, own)
}

func fromElsewhere(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	following := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate"
	return (origin != "" && origin != "http://"+r.Host) || (site != "" && site != "same-origin" && site != "none" && !following)
}

func (d *door) guard(next http.Handler) http.Handler {
	name := "sluice-" + d.port
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for header, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(header, value)
		}
		cookie, err := r.Cookie(name)
		query := r.URL.Query()
		switch given := query.Get("token"); {
		case !ours(r.Host):
			turnAway(w, r, http.StatusForbidden, "this server does not go by that name")
		case fromElsewhere(r):
			turnAway(w, r, http.StatusForbidden, "a request from another origin is refused")
		case r.Method == http.MethodGet && (same(given, d.token) || (same(given, d.once) && d.spent.CompareAndSwap(false, true))):
			// Lax, so that a link in a chat opens the page. No GET is an action.
			http.SetCookie(w, &http.Cookie{Name: name, Value: d.session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			query.Del("token")
			http.Redirect(w, r, (&url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, `/\`), RawQuery: query.Encode()}).String(), http.StatusSeeOther)
		case same(r.Header.Get("Authorization"), "Bearer "+d.token), err == nil && same(cookie.Value, d.session):
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			turnAway(w, r, http.StatusUnauthorized, "open the URL that `sluice ui` has printed, or send its token as a bearer")
		}
	})
}

func turnAway(w http.ResponseWriter, r *http.Request, code int, why string) {
	if strings.HasPrefix(r.URL.Path, apiRoot) {
		writeJSON(w, code, failure{Error: why})
		return
	}
	http.Error(w, why, code)
}
