package browser_test

import (
	"bytes"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.com/hindsight/game/internal/session"
)

// front stands between a browser and a host, at an address that outlasts the host.
type front struct {
	*httptest.Server
	page string // its URL for Chromium

	mu      sync.Mutex
	host    string
	broken  string // requests whose path starts with this get no answer
	build   string // if set, the page's hash in place of the true one
	stale   bool   // only a script's request gets that hash, as if a cache held the old page
	loads   int    // of the page, by navigation
	sockets []net.Conn
}

func newFront(t testing.TB, server *session.Server) *front {
	f := &front{host: server.Addr().String()}
	f.Server = httptest.NewUnstartedServer(f)
	f.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateHijacked {
			f.locked(func() { f.sockets = append(f.sockets, conn) })
		}
	}
	f.Start()
	t.Cleanup(f.Close)
	f.page = strings.Replace(f.URL, "127.0.0.1", lanName, 1) + "/"
	return f
}

func (f *front) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// cut ends the WebSockets, and breaks the requests under a path until mend.
func (f *front) cut(path string) {
	f.locked(func() {
		f.broken = path
		for _, socket := range f.sockets {
			_ = socket.Close()
		}
	})
}

func (f *front) mend() { f.locked(func() { f.broken = "" }) }

var buildTag = regexp.MustCompile(`name="build" content="\w+"`)

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	host, broken, build := f.host, f.broken, f.build
	if strings.HasPrefix(r.Header.Get("Accept"), "text/html") {
		if f.loads++; f.stale {
			build = ""
		}
	}
	f.mu.Unlock()
	if broken != "" && strings.HasPrefix(r.URL.Path, broken) {
		panic(http.ErrAbortHandler)
	}

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	if r.URL.Path == "/" && build != "" {
		r.Header.Del("Accept-Encoding")
		r.Header.Del("If-None-Match")
		proxy.ModifyResponse = func(response *http.Response) error {
			page, err := io.ReadAll(response.Body)
			page = buildTag.ReplaceAll(page, []byte(`name="build" content="`+build+`"`))
			response.Header.Set("Content-Length", strconv.Itoa(len(page)))
			response.Header.Del("ETag")
			response.Body = io.NopCloser(bytes.NewReader(page))
			return err
		}
	}
	proxy.ServeHTTP(w, r)
}
