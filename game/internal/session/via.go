package session

import (
	"net/netip"
	"net/url"
	"path"
	"strings"
	"sync"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
)

// Via says at which hub a host registers.
type Via struct {
	// URL is the hub's, in any form that [hub.Locate] takes. Empty means no hub.
	URL string
	// Listed shows the game to everyone who asks the hub.
	Listed bool
	// PoolKey, unless empty, makes the host one of the hub's pool, in Region if that is set.
	PoolKey, Region string
}

// registration is what a server last heard from its hub.
type registration struct {
	mu       sync.Mutex
	way      Invitation // outlasts an outage of the hub, after which it works again
	err      error
	watchers []func(Invitation, error)
}

// extension returns what keeps the server registered, and r up to date.
func (r *registration) extension(via Via, pool *hub.PoolOptions) netcode.Extension {
	return hub.Via(via.URL, hub.ViaOptions{Listed: via.Listed, Pool: pool, Report: func(url string, err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.err = err; err == nil {
			r.way = Invitation{Address: url, Command: "game -join " + url, URL: url, Code: path.Base(url), Local: isLocal(url)}
		}
		for _, watch := range r.watchers {
			watch(r.way, err)
		}
	}})
}

// state returns the invitation, which is zero until the server has first registered, and why it is
// not registered now.
func (r *registration) state() (Invitation, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.way, r.err
}

// WatchHub tells report how the server stands with the hub of [HostOptions.Via], if that
// is known yet, and then of each change. The invitation is zero until the server has first
// registered. The error says why it is not registered at the moment; it keeps trying.
// report must not block or call the server.
func (s *Server) WatchHub(report func(Invitation, error)) {
	r := &s.registration
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watchers = append(r.watchers, report); r.way.URL != "" || r.err != nil {
		report(r.way, r.err)
	}
}

// isLocal reports whether a URL names a machine that the internet cannot reach.
func isLocal(link string) bool {
	u, err := url.Parse(link)
	if err != nil {
		return false
	}
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		return addr.IsPrivate() || !addr.IsGlobalUnicast()
	}
	return !strings.Contains(u.Hostname(), ".") || strings.HasSuffix(u.Hostname(), ".local")
}
