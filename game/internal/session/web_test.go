package session

import (
	"bytes"
	"compress/gzip"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// get asks a handler. headers are names and values in turn.
func get(handler http.Handler, path string, headers ...string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	handler.ServeHTTP(response, request)
	return response
}

// awaitRoute polls a route until it answers with a status and a piece of text.
func awaitRoute(t *testing.T, s *Server, path string, status int, text string) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got := get(s.web.Handler, path)
		if got.Code == status && strings.Contains(got.Body.String(), text) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s answers %d %s, want %d %s", path, got.Code, got.Body, status, text)
		}
	}
}

func TestThePageIsZippedAndNeverStale(t *testing.T) {
	script := strings.Repeat("play();\n", 100)
	release := func(text string) http.Handler { return pageHandler(fstest.MapFS{"js/main.js": {Data: []byte(text)}}) }
	old := release(script)

	zipped := get(old, "/js/main.js", "Accept-Encoding", "br, gzip;q=0.8")
	header := zipped.Header()
	want(t, []string{header.Get("Content-Type"), header.Get("Cache-Control"), header.Get("Vary")}, "text/javascript; charset=utf-8", "no-cache", "Accept-Encoding")
	reader, err := gzip.NewReader(zipped.Body)
	check(t, err)
	unzipped, err := io.ReadAll(reader)
	check(t, err)
	want(t, []string{string(unzipped), get(old, "/js/main.js", "Accept-Encoding", "gzip;q=0").Body.String()}, script, script)

	again := []string{"Accept-Encoding", "gzip", "If-None-Match", header.Get("ETag")}
	want(t, []int{get(old, "/js/main.js", again...).Code, get(release(script+"stop();"), "/js/main.js", again...).Code}, http.StatusNotModified, http.StatusOK)
}

func TestCommentsAreNotSentAndLinesKeepTheirNumbers(t *testing.T) {
	const source = "// One.\n  /**\n   * Two * 2.\n   */\n/** @type {T} */ (a).b(); /* c */\nget(\"http://a/*\");\n"
	want(t, []string{string(withoutComments([]byte(source)))}, "\n\n\n\n (a).b(); /* c */\nget(\"http://a/*\");\n")
}

func TestRoutesAnswerSafely(t *testing.T) {
	routes := serve(t, HostOptions{}).web.Handler
	for path, status := range map[string]int{
		"/": 200, "/?name=<b>": 200, "/healthz": 200, "/status": 200, "/metrics": 200,
		"/ws": 426, "/missing": 404, "/../go.mod": 404, "//": 404,
	} {
		got := get(routes, path)
		if got.Code != status || got.Header().Get("Content-Security-Policy") != contentPolicy || got.Header().Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s answers %d with %v", path, got.Code, got.Header())
		}
	}
	posted := httptest.NewRecorder()
	routes.ServeHTTP(posted, httptest.NewRequest(http.MethodPost, "/status", nil))
	want(t, []int{posted.Code}, http.StatusMethodNotAllowed)
}

func TestStatusAndMetricsFollowTheRooms(t *testing.T) {
	s := serve(t, HostOptions{Server: netcode.ServerOptions{Rooms: 2, MaxPlayers: 8}})
	const empty = `{"name":"2","scene":"rounds","players":0,"max_players":8}]}`
	ann := sit(t, s)
	check(t, ann.Send(scene.Switch{Scene: 1}))
	awaitRoute(t, s, "/status", 200, `{"rooms":[{"name":"1","scene":"free","players":1,"max_players":8},`+empty)
	for _, series := range []string{"rooms 2", "rooms_running 1", "players 1", "seats 16", "connections 1"} {
		awaitRoute(t, s, "/metrics", 200, "\nhindsight_"+series+"\n")
	}
	check(t, ann.Close())
	awaitRoute(t, s, "/status", 200, `{"rooms":[{"name":"1","scene":"rounds","players":0,"max_players":8},`+empty)
}

func TestHealthFailsWhileTicksStall(t *testing.T) {
	hang := make(chan struct{})
	s := serve(t, HostOptions{Scenes: toys(func(string) { <-hang })})
	awaitRoute(t, s, "/healthz", http.StatusOK, "ok")
	sit(t, s)
	awaitRoute(t, s, "/healthz", http.StatusServiceUnavailable, "room 1")
	close(hang)
	awaitRoute(t, s, "/healthz", http.StatusOK, "ok")
}

func TestTheBridgeWorksUnderAProxysPrefix(t *testing.T) {
	s := serve(t, HostOptions{})
	proxy := httptest.NewServer(http.StripPrefix("/game", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Addr().String()})))
	defer proxy.Close()
	client, err := Join(proxy.URL+"/game/", netcode.ClientOptions{})
	check(t, err)
	watchUntil(t, client, new(News), func(frame scene.Frame) bool { return frame.Own != 0 })
	check(t, client.Close())
}

// heldConn notes that it was closed.
type heldConn struct {
	net.Conn
	closed bool
}

func (c *heldConn) Close() error {
	c.closed = true
	return nil
}

func TestOneConnectionTooManyClosesTheIdlest(t *testing.T) {
	bound := connections{limit: 2}
	var player, busy, idle, late heldConn
	bound.track(&player, http.StateNew)
	bound.track(&player, http.StateHijacked)
	bound.track(&busy, http.StateNew)
	bound.track(&idle, http.StateNew)
	bound.track(&busy, http.StateActive)
	bound.track(&late, http.StateNew)
	bound.track(&idle, http.StateActive)
	want(t, []bool{player.closed, busy.closed, idle.closed, late.closed}, false, false, true, false)
}

func TestAFloodOfHTTPErrorsMakesFewLines(t *testing.T) {
	var out bytes.Buffer
	errorLog := newErrorLog(slog.New(slog.NewTextHandler(&out, nil)))
	for range 1000 {
		_, err := io.WriteString(errorLog, "http: TLS handshake error\nlevel=ERROR forged\n")
		check(t, err)
	}
	want(t, []int{strings.Count(out.String(), "\n")}, errorLogBurst)
}
