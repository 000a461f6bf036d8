//go:build lab && linux

package lab_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/assets"
	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

// pageTotals are some of window.hindsight.totals(), and when the page read them.
type pageTotals struct {
	Transport   string
	Frames      int
	Starved     int `json:"starved_frames"`
	Snapshots   int
	Predictions int // grows as the host applies inputs
	Reconnects  int
	Verdict     string
	Time        time.Duration

	// Only testdata/player.html has these. Times are in ms.
	Joins, Failures int
	JoinedIn        float64 // from connect to the first frame, in the latest join
	Chats           int     // lines that have come back
	ChatLag         float64 // the age of the oldest that has not
	Encrypted       bool
	Token           string
	Error, Why      string // the code and the text of client.error
}

// sampler runs in the game's page. It reads the totals 20 times a second.
const sampler = `window.samples = []
setInterval(() => {
	const totals = window.hindsight?.totals()
	if (totals?.frames || totals?.error) samples.push({...totals, time: Math.round(performance.now() * 1e6)})
}, 50)`

// watchedPage is a browser that plays, in a small window to spare the CPU.
type watchedPage struct {
	t       testing.TB
	fetch   func() []pageTotals // returns the samples since its last call
	samples []pageTotals
}

func watchBrowser(t testing.TB, l *lab.Lab, m *lab.Machine, firefox bool, address string) *watchedPage {
	if firefox {
		return watchFirefox(t, l, m, address)
	}
	return watchChromium(t, l, m, address)
}

func watchChromium(t testing.TB, l *lab.Lab, m *lab.Machine, address string, options ...chromedp.ExecAllocatorOption) *watchedPage {
	tab := m.Chromium(append(options, chromedp.WindowSize(320, 300))...)
	l.Check(chromedp.Do(tab, chromedp.Navigate(address)))
	_, err := chromedp.Run(tab, chromedp.Evaluate[int](sampler))
	l.Check(err)
	return &watchedPage{t: t, fetch: func() []pageTotals {
		samples, err := chromedp.Run(tab, chromedp.Evaluate[[]pageTotals]("samples.splice(0)"))
		l.Check(err)
		return samples
	}}
}

// watchFirefox needs no driver: the site frames the page at address in one that posts the
// samples to the player's own loopback.
func watchFirefox(t testing.TB, l *lab.Lab, player *lab.Machine, address string) *watchedPage {
	var mu sync.Mutex
	var posted []pageTotals
	collector := serveOn(t, l, player, "127.0.0.1:0", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var samples []pageTotals
		_ = json.NewDecoder(r.Body).Decode(&samples) // the test waits for good ones
		mu.Lock()
		defer mu.Unlock()
		posted = append(posted, samples...)
	}))
	collector.Start()
	framed, err := url.Parse(address)
	l.Check(err)
	framed.Path, framed.RawQuery = "/framed", url.Values{"page": {address}, "collector": {collector.URL}}.Encode()
	profile := t.TempDir()
	l.Check(os.WriteFile(filepath.Join(profile, "user.js"), []byte(`user_pref("network.lna.enabled", false);`), 0o600))
	player.Start(clitest.Game{Path: "firefox-esr", Env: []string{"HOME=" + profile}}, "--headless", "--window-size=400,400", "--profile", profile, framed.String())
	return &watchedPage{t: t, fetch: func() (samples []pageTotals) {
		mu.Lock()
		defer mu.Unlock()
		samples, posted = posted, nil
		return samples
	}}
}

// serveSite puts a web server on port 80 before the host on m, and returns its URL. It adds
// the pages of [playerPage] and [watchFirefox].
func serveSite(t testing.TB, l *lab.Lab, m *lab.Machine) string {
	proxy := proxyTo(m)
	proxy.ModifyResponse = func(response *http.Response) error {
		response.Header.Del("Content-Security-Policy") // it forbids framing
		return nil
	}
	routes := http.NewServeMux()
	routes.Handle("/", proxy)
	routes.Handle("/lab/", http.StripPrefix("/lab", http.FileServer(http.Dir("testdata"))))
	routes.Handle("/lab/net/", http.StripPrefix("/lab/net", http.FileServerFS(assets.Client())))
	routes.HandleFunc("/framed", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe width=320 height=200></iframe><script>
			const query = new URLSearchParams(location.search)
			frames[0].location = query.get("page")
			window.hindsight = {totals: () => frames[0].hindsight?.totals()}; %s
			setInterval(() => fetch(query.get("collector"), {method: "POST", mode: "no-cors", body: JSON.stringify(samples.splice(0))}), 500)
			</script>`, sampler)
	})
	serveOn(t, l, m, m.Addr.String()+":80", routes).Start()
	return "http://" + m.Addr.String()
}

// playerPage returns the address of testdata/player.html on a site, with options as JSON.
// They are in the fragment, which does not cross the network.
func playerPage(site, options string) string {
	return site + "/lab/player.html#" + url.PathEscape(options)
}

// serveOn returns a web server on a machine, not yet started.
func serveOn(t testing.TB, l *lab.Lab, m *lab.Machine, address string, handler http.Handler) *httptest.Server {
	server := &httptest.Server{Config: &http.Server{Handler: handler}}
	l.Check(m.Do(func() (err error) {
		server.Listener, err = net.Listen("tcp", address)
		return err
	}))
	t.Cleanup(server.Close)
	return server
}

// proxyTo is a reverse proxy to the host on m, which passes on Host and X-Forwarded-For.
func proxyTo(m *lab.Machine) *httputil.ReverseProxy {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:7777"})
	proxy.Transport = &http.Transport{DialContext: m.Dial}
	return proxy
}

// now returns the index of the newest sample, once there is one.
func (p *watchedPage) now() int {
	p.t.Helper()
	before := len(p.samples)
	p.until("a frame", func() bool { return len(p.samples) > before })
	return len(p.samples) - 1
}

func (p *watchedPage) until(what string, done func() bool) {
	p.t.Helper()
	if !poll.Within(lab.Patience, func() bool {
		time.Sleep(200 * time.Millisecond) // asking is not free for the page
		p.samples = append(p.samples, p.fetch()...)
		return len(p.samples) > 0 && done()
	}) {
		p.t.Fatalf("gave up waiting for %s; the last totals: %+v", what, p.samples[max(len(p.samples)-1, 0):])
	}
}

func (p *watchedPage) last() pageTotals { return p.samples[len(p.samples)-1] }

func (p *watchedPage) awaitTransport(transport string) {
	p.t.Helper()
	p.until(transport, func() bool { return p.last().Transport == transport })
}

// during returns the samples that are taken while work runs.
func (p *watchedPage) during(work func()) stretch {
	p.t.Helper()
	from := p.now()
	work()
	to := p.now()
	return p.samples[from : to+1]
}

// stretch is a run of samples.
type stretch []pageTotals

func (s stretch) grown(count func(pageTotals) int) int { return count(s[len(s)-1]) - count(s[0]) }

func framesOf(t pageTotals) int     { return t.Frames }
func starvedOf(t pageTotals) int    { return t.Starved }
func snapshotsOf(t pageTotals) int  { return t.Snapshots }
func inputsOf(t pageTotals) int     { return t.Predictions }
func chatsOf(t pageTotals) int      { return t.Chats }
func reconnectsOf(t pageTotals) int { return t.Reconnects }

func (s stretch) seconds() float64 { return (s[len(s)-1].Time - s[0].Time).Seconds() }

func (s stretch) starvedShare() float64 {
	return float64(s.grown(starvedOf)) / float64(max(s.grown(framesOf), 1))
}

func (s stretch) allOn(transport string) bool {
	return !slices.ContainsFunc(s, func(t pageTotals) bool { return t.Transport != transport })
}

// longestPause is the longest time between two samples in which a count did not grow.
func (s stretch) longestPause(count func(pageTotals) int) (longest time.Duration) {
	grew := s[0]
	for _, sample := range s[1:] {
		if count(sample) > count(grew) {
			grew = sample
		}
		longest = max(longest, sample.Time-grew.Time)
	}
	return longest
}
