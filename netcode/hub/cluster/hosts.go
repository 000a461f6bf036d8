package cluster

import (
	"context"
	"encoding/json"
	"net/netip"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"example.com/hindsight/netcode/hub/internal/broker"
	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// A hub looks at its hosts each scanEvery, and announces those that have changed.
	scanEvery = 100 * time.Millisecond
	// It announces the others each repeatEvery. A host that nobody has announced for
	// forgetAfter is forgotten, so one lost announcement does no harm.
	repeatEvery = 2 * time.Second
	forgetAfter = 5 * time.Second
	// newsWithin is how long an unknown code waits for a host that has just registered elsewhere.
	newsWithin = 2 * scanEvery
	// maxRemote bounds the hosts of the other hubs. Further ones are not reached through this hub.
	maxRemote = 1 << 17
)

// announcement is a hub's word on one of its hosts.
type announcement struct {
	Hub     string         `json:"hub"`
	Listing signal.Listing `json:"listing"`
	Addr    netip.Addr     `json:"addr,omitzero"`
	Load    *signal.Load   `json:"load,omitempty"` // of a host of the pool
	Gone    bool           `json:"gone,omitempty"`
	// Missing is how long a host that is Gone may still come back. See broker.Departures.
	Missing time.Duration `json:"missing,omitempty"`
}

// announced is what was last said of a host of this hub.
type announced struct {
	listing signal.Listing
	member  *pool.Member
	at      time.Time
}

func (d *directory) keepAnnouncing() {
	ticker := time.NewTicker(scanEvery)
	defer ticker.Stop()
	var said map[invite.Code]announced
	var reconnects uint64
	for {
		if d.watchConnection(&reconnects); d.Connected() {
			said = d.announce(time.Now(), said)
		}
		d.forget(time.Now())
		select {
		case <-d.ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// announce publishes what has changed since before, or is due, and returns what now stands.
func (d *directory) announce(now time.Time, before map[invite.Code]announced) map[invite.Code]announced {
	all := d.announceAll.Swap(false)
	after := make(map[invite.Code]announced, len(before))
	var news []announcement
	for host := range d.Local.All {
		listing, member := host.Listing(), host.Member()
		said := before[listing.Code]
		if all || said.listing != listing || said.member != member || now.Sub(said.at) >= repeatEvery {
			said = announced{listing, member, now}
			a := announcement{Hub: d.id, Listing: listing, Addr: host.Addr()}
			if member != nil {
				a.Load = &member.Load
			}
			news = append(news, a)
		}
		after[listing.Code] = said
	}
	for code := range before {
		if _, here := after[code]; !here {
			wait, _ := d.Departed().Of(code)
			news = append(news, announcement{Hub: d.id, Listing: signal.Listing{Code: code}, Gone: true, Missing: wait})
		}
	}
	for _, a := range news {
		d.publish(subjectHosts, "", a)
	}
	return after
}

// registration is a host at a hub. For some seconds after a host has moved, two hubs may announce it.
type registration struct {
	hub  string
	code invite.Code
}

// remoteHost is a broker.Host at another hub, as of one announcement. It never changes.
type remoteHost struct {
	directory *directory
	registration
	listing signal.Listing
	addr    netip.Addr
	member  *pool.Member
	heard   time.Time
}

func (h *remoteHost) Listing() signal.Listing { return h.listing }
func (h *remoteHost) Addr() netip.Addr        { return h.addr }
func (h *remoteHost) Member() *pool.Member    { return h.member }
func (h *remoteHost) Remote() bool            { return true }

// Evict does nothing: that is for the host's own hub.
func (h *remoteHost) Evict(*wire.Refusal) {}

// validID reports whether a hub's id is fit for a subject.
func validID(id string) bool {
	return id != "" && len(id) <= 64 && strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// hear takes an announcement. Of two hubs that announce one host, the later to begin is
// believed. That takes no agreement between clocks.
func (d *directory) hear(m *nats.Msg) {
	var a announcement
	if json.Unmarshal(m.Data, &a) != nil || !validID(a.Hub) {
		return
	}
	code, err := invite.ParseCode(string(a.Listing.Code))
	if err != nil {
		return
	}
	a.Listing.Code, a.Listing.Status = code, a.Listing.Cleaned()
	h := &remoteHost{directory: d, registration: registration{a.Hub, code}, listing: a.Listing, addr: a.Addr, heard: time.Now()}
	if a.Load != nil {
		h.member = pool.NewMember(code, *a.Load)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch known, inUse := d.heard[h.registration], d.remote[code]; {
	case a.Gone:
		d.remove(h.registration, a.Missing)
	case known != nil || len(d.heard) < maxRemote:
		d.heard[h.registration] = h
		d.Departed().Remove(code)
		if known == nil || inUse == nil || inUse == known {
			d.remote[code] = h
		}
	}
}

// remove forgets a registration, whose host is missing for wait. It needs the lock.
func (d *directory) remove(r registration, wait time.Duration) {
	if h := d.heard[r]; h != nil && d.remote[r.code] == h {
		delete(d.remote, r.code)
		if d.Local.Find(d.ctx, r.code) == nil {
			d.Departed().Add(h.member, wait)
		}
	}
	delete(d.heard, r)
}

func (d *directory) forget(now time.Time) {
	d.removeIf(func(h *remoteHost) bool { return now.Sub(h.heard) > forgetAfter || !d.Connected() })
}

func (d *directory) removeIf(gone func(*remoteHost) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for r, h := range d.heard {
		if gone(h) {
			d.remove(r, broker.Wait(h.heard))
		}
	}
}

// Find implements broker.Directory. A host of this hub comes before any other.
func (d *directory) Find(ctx context.Context, code invite.Code) broker.Host {
	if host := d.find(ctx, code); host != nil || !d.Connected() {
		return host
	}
	select {
	case <-ctx.Done():
	case <-time.After(newsWithin):
	}
	return d.find(ctx, code)
}

func (d *directory) find(ctx context.Context, code invite.Code) broker.Host {
	if host := d.Local.Find(ctx, code); host != nil || !d.Connected() {
		return host
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	if host := d.remote[code]; host != nil {
		return host
	}
	return nil
}

// All implements broker.Directory.
func (d *directory) All(yield func(broker.Host) bool) {
	for host := range d.Local.All {
		if !yield(host) {
			return
		}
	}
	if !d.Connected() {
		return
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	for code, host := range d.remote {
		if d.Local.Find(d.ctx, code) == nil && !yield(host) {
			return
		}
	}
}

func (d *directory) RemoteHosts() (n int) {
	for host := range d.All {
		if host.Remote() {
			n++
		}
	}
	return n
}
