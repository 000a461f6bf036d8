package broker

import (
	"errors"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"example.com/hindsight/netcode/hub/internal/pool"
	"example.com/hindsight/netcode/hub/internal/relay"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// poolHost grants every request, unless it is paused.
type poolHost struct {
	member *pool.Member
	paused bool
}

func (h poolHost) Listing() signal.Listing { return signal.Listing{Code: h.member.Code} }
func (h poolHost) Member() *pool.Member    { return h.member }
func (poolHost) Addr() netip.Addr          { return netip.Addr{} }
func (poolHost) Remote() bool              { return false }
func (poolHost) Evict(*wire.Refusal)       {}
func (poolHost) Send(signal.Message)       {}
func (poolHost) Close()                    {}

func (h poolHost) Open(_ signal.Start, reply func(signal.Message)) Session {
	if !h.paused {
		reply(signal.Message{Grant: &signal.Grant{}})
	}
	return h
}

func hostWith(key string, rooms ...signal.Room) poolHost {
	return poolHost{member: pool.NewMember(invite.CodeOf([]byte(key)), signal.Load{Rooms: rooms})}
}

// answerTo returns the code of the host that a hub names to a player, or of its refusal.
func answerTo(t *testing.T, directory *Local, age time.Duration, wish pool.Wish) string {
	r, err := relay.New(relay.Limits{Players: 1, Rate: 1})
	if err != nil {
		return err.Error()
	}
	defer r.Close()
	b := New(Config{Directory: directory, Relay: r, PoolKey: "a key"})
	defer b.Close()
	b.started = b.started.Add(-age)
	web := httptest.NewServer(b)
	defer web.Close()
	hub, err := signal.Dial(t.Context(), web.URL+"/", signal.RouteJoin, wish.Query())
	if err != nil {
		return err.Error()
	}
	defer hub.Close()
	m, err := hub.Receive(t.Context())
	if why, refused := errors.AsType[*wire.Refusal](err); refused {
		return string(why.Code)
	} else if err != nil {
		return err.Error()
	}
	return string(m.Start.Host)
}

func TestSilenceMeansTryAgainAndOnlyAHostThatHasGoneIsReplaced(t *testing.T) {
	free, full := signal.Room{Name: "1", MaxPlayers: 2}, signal.Room{Name: "1", Players: 2, MaxPlayers: 2}
	own := func() poolHost {
		return hostWith("own", free, signal.Room{Name: "SECRET", MaxPlayers: 2, Private: true})
	}
	paused := func(d *Local) { d.Add(poolHost{own().member, true}) }
	missing := func(d *Local) { d.Departed().Add(own().member, time.Minute) }
	hungUp := func(d *Local) { d.Departed().Add(own().member, 0) }
	unknown := func(*Local) {}
	resume := func(room string) pool.Wish { return pool.Wish{Host: own().member.Code, Wish: invite.Wish{Room: room}} }
	named := func(room string) pool.Wish { return pool.Wish{Wish: invite.Wish{Room: room}} }
	other := string(hostWith("other").member.Code)

	var asking sync.WaitGroup // each answer takes seconds of waiting
	for what, c := range map[string]struct {
		fate      func(*Local)
		hubsAge   time.Duration
		elsewhere signal.Room
		wish      pool.Wish
		want      string
	}{
		"a seat at a paused host":               {paused, time.Hour, free, resume(""), "busy"},
		"a private seat at a paused host":       {paused, time.Hour, free, resume("SECRET"), "busy"},
		"a seat at a missing host":              {missing, time.Hour, free, resume(""), "busy"},
		"a seat at a hub that has just started": {unknown, 0, free, resume(""), "busy"},
		"a seat at a host that hung up":         {hungUp, 0, free, resume(""), other},
		"a seat at a host long gone":            {unknown, time.Hour, free, resume(""), other},
		"a room of a missing host":              {missing, time.Hour, free, named("SECRET"), "busy"},
		"a room of a host that hung up":         {hungUp, time.Hour, free, named("SECRET"), "no-room"},
		"a room that nobody had":                {missing, time.Hour, free, named("OTHER"), "no-room"},
		"free seats at a missing host alone":    {missing, time.Hour, full, named(""), "busy"},
		"no free seats":                         {hungUp, time.Hour, full, named(""), "full"},
	} {
		asking.Go(func() {
			var directory Local
			directory.Add(hostWith("other", c.elsewhere))
			c.fate(&directory)
			if got := answerTo(t, &directory, c.hubsAge, c.wish); got != c.want {
				t.Errorf("%s: got %s, want %s", what, got, c.want)
			}
		})
	}
	asking.Wait()
}
