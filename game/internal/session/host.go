// Package session is all of the game but its window and its scenes: hosting,
// joining, the rules of a room, bots, traces and the HTTP routes.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/rtc"
	"example.com/hindsight/scenes/scene"
)

// HostOptions configure [Host]. All but Scenes may be left zero.
type HostOptions struct {
	// Listen is the address for UDP and TCP alike, by default ":7777". Port 0 picks
	// one that is free for both.
	Listen string
	TLS    TLS

	// Scenes are those that the leader of a room may switch between.
	Scenes []scene.Scene
	// Scene names the one that a room starts with, by default the first. A room
	// that has emptied starts with it again.
	Scene string
	// Entities is the number of objects in that scene, or 0 for its usual number.
	// The other scenes always have their usual number.
	Entities int
	// Seed, unless 0, seeds the random numbers: a scene then starts alike in every room,
	// each time.
	Seed uint64

	// Company is a number of bots that join once the player of [Server.Join] has
	// a seat, so that they cannot take it.
	Company int

	// Via, if it has a URL, keeps the server registered at that hub.
	Via Via

	// PrivateRooms is how many rooms players may have open at once, by POST /rooms.
	PrivateRooms int

	// Server is passed on to the library, but for Describe, MaxOpenedRooms and the identity
	// that Admit gives. Its Logger also hears of the HTTP server's errors.
	Server netcode.ServerOptions
}

// Server is a running host. It is safe for concurrent use.
type Server struct {
	options HostOptions
	first   int // index of the starting scene
	game    *netcode.Server[scene.Shape, scene.Input]
	addr    netip.AddrPort
	web     *http.Server
	bots    *Bots
	showing sync.Map // of running public rooms: name → listing
	tracer  atomic.Pointer[Tracer]

	forwarding    forwarding
	registration  registration
	drainDeadline atomic.Pointer[time.Time]

	botsAdded sync.Once
	close     func() error
}

// Host starts a server, with its page and its bridge. Its errors are fit to show
// to the player: they name the cause and the way out.
func Host(options HostOptions) (*Server, error) {
	options.Listen = cmp.Or(options.Listen, options.TLS.defaultListen())
	options.Server.Logger = cmp.Or(options.Server.Logger, slog.Default())
	first, err := options.startingScene()
	if err != nil {
		return nil, err
	}
	secure, err := options.TLS.config(options.Server.Logger)
	if err != nil {
		return nil, err
	}

	s := &Server{options: options, first: first}
	library := options.Server
	library.Extensions = append(slices.Clip(library.Extensions), rtc.New(rtc.Options{}))
	if options.Via.URL != "" {
		library.Extensions = append(library.Extensions, s.registration.extension(options.Via, s.poolOptions()))
	}
	library.Admit, library.MaxOpenedRooms = admit(library.Admit), options.PrivateRooms
	library.Describe = s.describe
	// Before the server, whose rooms may add bots.
	s.bots = newBots(BotOptions{Scenes: options.Scenes, Seed: options.Seed, Logger: library.Logger},
		func(o netcode.ClientOptions) (*scene.Client, error) { return s.game.Join(o) })
	if s.game, err = netcode.NewServer(scene.Game(), s.rules, library); err != nil {
		return nil, err
	}
	var listener net.Listener
	if listener, s.addr, err = listenOnBoth(options.Listen, s.game.Listen); err != nil {
		return nil, errors.Join(err, s.game.Close())
	}
	s.close = sync.OnceValue(func() error {
		// The game goes first, while the bridge can still carry its goodbye.
		err := s.game.Close()
		s.bots.Close()
		s.forwarding.stop()
		err = errors.Join(err, s.web.Close())
		_ = listener.Close() // closed already, unless the web server had not yet begun to serve
		return err
	})
	s.web = serveHTTP(listener, s.routes(), secure, options.Server.Logger)
	return s, nil
}

// firstRoom is the name that the library gives to a server's first room.
const firstRoom = "1"

// Check reports whether the scene exists and can hold that many entities.
func (o HostOptions) Check() error {
	_, err := o.startingScene()
	return err
}

func (o HostOptions) startingScene() (int, error) {
	if len(o.Scenes) == 0 {
		return 0, errors.New("a host needs at least one scene")
	}
	names := make([]string, len(o.Scenes))
	for i, s := range o.Scenes {
		names[i] = s.Name
	}
	first := slices.Index(names, cmp.Or(o.Scene, names[0]))
	if first < 0 {
		return 0, fmt.Errorf("there is no scene %q; the scenes are %s", o.Scene, strings.Join(names, ", "))
	}
	if most := o.Scenes[first].MaxEntities; o.Entities < 0 || o.Entities > most {
		return 0, fmt.Errorf("scene %s takes from 1 to %d entities, not %d", names[first], most, o.Entities)
	}
	return first, nil
}

// rules starts a room.
func (s *Server) rules(room *scene.Room) scene.Rules {
	config := roomConfig{
		scenes: s.options.Scenes, first: s.first, entities: s.options.Entities, seed: s.options.Seed,
		drainLeft: s.drainLeft, pooled: s.options.Via.PoolKey != "" && !room.Private(),
		addBot: func(token string) { s.bots.addTo(botSeat{room.Name(), token}, 1) },
		onListing: func(l listing) {
			if !room.Private() {
				s.showing.Store(room.Name(), l)
			}
		},
	}
	if room.Name() == firstRoom {
		config.onTick = func() { s.tracer.Load().tick(room) }
	}
	return newRoom(room, config)
}

// listingOf returns that of a public room, whether it runs or not.
func (s *Server) listingOf(room string) listing {
	if l, ok := s.showing.Load(room); ok {
		return l.(listing)
	}
	return listing{scene: s.first}
}

// sceneOf returns the scene that a room shows, or would start with.
func (s *Server) sceneOf(room string) scene.Scene { return s.options.Scenes[s.listingOf(room).scene] }

// describe is the host's line in a list of games, such as "Gina's Football, 3 bots".
func (s *Server) describe() string {
	l := s.listingOf(firstRoom)
	line := s.options.Scenes[l.scene].Title
	if l.host != "" {
		const longest = 18 // characters, so that the rest fits the line's 40
		line = netcode.CleanText(l.host, longest) + "'s " + line
	}
	switch {
	case l.bots == 1:
		line += ", 1 bot"
	case l.bots > 1:
		line += fmt.Sprintf(", %d bots", l.bots)
	}
	return line
}

// newRand returns the stream-th generator of a seed, or a random one for seed 0.
func newRand(seed, stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(cmp.Or(seed, rand.Uint64()), stream))
}

// Join seats the host's own player, who leads the room and may kick. It does not
// wait. Close the client before the server.
func (s *Server) Join(options netcode.ClientOptions) (*scene.Client, error) {
	client, err := s.game.Join(options)
	if err == nil {
		s.botsAdded.Do(func() {
			go func() {
				if client.Wait(context.Background()) == nil {
					s.AddBots(s.options.Company)
				}
			}()
		})
	}
	return client, err
}

// AddBots adds n scripted players, who take the first free seats. It does not
// wait. They leave with the server.
func (s *Server) AddBots(n int) { s.bots.Add(n) }

// TraceTicks gives a tracer each tick of the first room from now on. Set
// [netcode.ServerOptions.AlwaysOn] to have ticks while that room is empty.
// A tick never waits for the tracer: see [Tracer.DropWhenFull].
func (s *Server) TraceTicks(tracer *Tracer) {
	tracer.DropWhenFull()
	s.tracer.Store(tracer)
}

// Addr is the address bound, for UDP and TCP alike.
func (s *Server) Addr() netip.AddrPort { return s.addr }

// Stats returns the server's figures.
func (s *Server) Stats() netcode.ServerStats { return s.game.Stats() }

// Close tells the players that the host left and frees the port. It takes at most
// about a second, or a few more if a router that forwards the port has stopped
// answering, and may be called again.
func (s *Server) Close() error { return s.close() }
