//go:build !server

package game

import (
	"errors"
	"io"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug"
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/hud"
	"example.com/hindsight/game/internal/menu"
	"example.com/hindsight/game/internal/rooms"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/scenes/scene"
)

// This file starts and ends matches. Only the match that Options names
// (fromOptions) decides the error that Run returns.

func (w *window) startFromOptions() {
	switch o := &w.options; {
	case o.Failure != nil:
		w.fail(o.Failure, true)
	case o.Host != nil:
		w.host(o.Host, o.Host.Invitations(), o.Open, true)
	case o.Join != "":
		w.join(o.Join, true, true)
	case o.Replay != nil:
		w.play(&match{replay: o.Replay, fromOptions: true})
	}
}

func (w *window) startHost(choice menu.Choice) {
	w.menu.Starting = true
	password := w.menu.HostPassword()
	// As a task, it also waits for the last host to free the port.
	w.tasks.Add(func() func() {
		server, err := w.options.startHost(choice, password)
		var invitations []session.Invitation
		if err == nil {
			invitations = server.Invitations()
		}
		return func() {
			if w.menu.Starting = false; err != nil {
				w.fail(err, false)
			} else {
				w.host(server, invitations, choice.Open, false)
			}
		}
	})
}

func (w *window) host(server *session.Server, invitations []session.Invitation, open, fromOptions bool) {
	password := w.menu.HostPassword()
	m := &match{server: server, fromOptions: fromOptions}
	err := w.connect(m, password, func(o netcode.ClientOptions) (*scene.Client, error) {
		o.Spectate = false // -watch was meant for the game of -join
		return server.Join(o)
	})
	if err != nil {
		w.closeLater(server.Close)
		w.fail(err, fromOptions)
		return
	}
	game := hud.Game{Place: "your game", Invitations: invitations, Locked: password != ""}
	server.WatchHub(m.registered)
	if w.enter(m, game); open {
		w.forward(m)
	}
}

func (o *Options) startHost(choice menu.Choice, password string) (*session.Server, error) {
	switch {
	case o.StartHostVia != nil:
		return o.StartHostVia(choice.Scene, choice.Bots, password, choice.Via)
	case choice.Via.URL != "":
		return nil, errors.New("this program cannot host through a hub")
	}
	return o.StartHost(choice.Scene, choice.Bots, password)
}

// registered passes the hub's answer on to the window's goroutine.
func (m *match) registered(way session.Invitation, err error) {
	result := hud.Registration{Invitation: way}
	if err != nil {
		result.Problem = sentence(err) + "."
	}
	m.registration.Store(&result)
}

// forward asks the home router to forward the port of a match's server.
func (w *window) forward(m *match) {
	m.hud.Forwarded(hud.Forwarding{Waiting: true})
	m.server.Forward(func(way session.Invitation, err error) {
		if w.options.OnForward != nil {
			w.options.OnForward(way, err)
		}
		result := hud.Forwarding{Outside: way}
		if err != nil {
			result.Problem = sentence(err) + "."
		}
		m.forwarding.Store(&result)
	})
}

// joinByCode finds the hub first, which may speak https or http.
func (w *window) joinByCode(choice menu.Choice) {
	w.menu.Starting = true
	w.tasks.Add(func() func() {
		url, err := hub.Locate(w.ctx, choice.Via.URL)
		return func() {
			if w.menu.Starting = false; err != nil {
				w.fail(err, false)
			} else if !w.finished {
				w.join(url+strings.TrimSpace(choice.Address), choice.WithPassword, false)
			}
		}
	})
}

// join connects to an address. passwordGiven says that the menu's password is meant for it.
func (w *window) join(typed string, passwordGiven, fromOptions bool) {
	m := &match{fromOptions: fromOptions}
	var err error
	if m.address, err = session.ParseAddress(typed); err == nil {
		if passwordGiven {
			w.menu.GivePassword(m.address)
		}
		err = w.connect(m, w.menu.JoinPassword(m.address), func(o netcode.ClientOptions) (*scene.Client, error) {
			room, watch := rooms.Wanted(m.address)
			if o.Spectate = watch || o.Spectate && fromOptions; room != "" && !fromOptions {
				o.Room = room // what the player picked outweighs -room
			}
			return w.joinWithSavedSeat(m, o)
		})
	}
	if err != nil {
		w.menu.Retry(typed)
		w.fail(err, fromOptions)
		return
	}
	w.enterRemote(m)
}

func (w *window) enterRemote(m *match) {
	w.enter(m, hud.Game{
		Place: session.Public(m.address), Locked: w.menu.JoinPassword(m.address) != "",
		InviteTo: func(room string) session.Invitation { return rooms.Invitation(m.address, room) },
	})
}

// takeSeat makes a spectator a player of the same room. One who finds no seat goes on watching.
func (w *window) takeSeat() {
	m := w.match
	room := m.client.Seat().Room
	options := w.options.Client
	options.Name, options.Password, options.Room, options.Spectate = w.menu.Name(), w.menu.JoinPassword(m.address), room, false
	seated := &match{address: rooms.Address(m.address, room, false)}
	options.Record = &seated.tape
	client, err := session.Join(seated.address, options)
	if err != nil {
		m.hud.Toast(sentence(err))
		return
	}
	seated.client = client
	w.tasks.Add(func() func() {
		err := client.Wait(w.ctx)
		return func() {
			if err == nil && w.match == m {
				w.leave()
				w.enterRemote(seated)
				return
			}
			if w.closeLater(client.Close); err != nil {
				m.hud.Toast(sentence(err))
			}
		}
	})
}

// connect gives a match its client, with the name that the menu holds.
func (w *window) connect(m *match, password string, join func(netcode.ClientOptions) (*scene.Client, error)) (err error) {
	options := w.options.Client
	options.Name, options.Password = w.menu.Name(), password
	m.client, err = w.recorder.connect(options, func(o netcode.ClientOptions) (*scene.Client, error) {
		if o.Record == nil {
			o.Record = &m.tape
		} else {
			o.Record = io.MultiWriter(&m.tape, o.Record)
		}
		return join(o)
	})
	return err
}

func (w *window) enter(m *match, game hud.Game) {
	game.Room, game.Send, game.OnText = &m.room, m.client.Send, w.fonts.Want
	game.Settings, game.Remember = &w.settings, w.remember
	m.hud, m.overlay = hud.New(game), debug.New(m.client)
	m.overlay.Show(w.options.Overlay)
	if !m.fromOptions {
		m.hud.Debounce()
	}
	w.match = m
	ebiten.SetWindowTitle(title + " – " + game.Place)
}

// leave ends the match, if there is one, without waiting for the goodbyes. If this window hosts it, its heir goes on.
func (w *window) leave() { w.end(true) }

func (w *window) end(handOver bool) {
	m := w.match
	if m == nil {
		return
	}
	w.followHost()
	w.match = nil
	m.hud.Close()
	ebiten.SetWindowTitle(title)
	if w.options.OnLeave != nil {
		w.options.OnLeave(m.client.Stats())
	}
	if m.playback == nil {
		w.closeLater(m.client.Close)
		w.closeLater(m.seat.Release)
	} else if m.file != nil {
		w.closeLater(m.file.Close)
	}
	if handOver && m.server != nil {
		w.closeLater(m.server.HandOver)
	}
	// Run's caller closes its own host, after it has read the statistics.
	if keep := m.server == w.options.Host && w.finished; m.server != nil && !keep {
		w.closeLater(m.server.Close)
	}
}

func (w *window) closeLater(closer func() error) {
	w.tasks.Add(func() func() {
		err := closer()
		return func() { w.closeErr = errors.Join(w.closeErr, err) }
	})
}

// disconnected leaves a match that has ended by itself.
func (w *window) disconnected(reason error) {
	m := w.match
	switch {
	case m.address == "":
	case !errors.Is(reason, netcode.ErrPassword):
		w.menu.Retry(m.address)
	case w.menu.AskPassword(m.address):
		reason = errors.New("that game needs a password: type it, or press Enter to send the one that is filled in")
	}
	w.fail(reason, m.fromOptions)
	if standings := hud.FinalStandings(&m.room); standings != "" && (errors.Is(reason, netcode.ErrHostLeft) || errors.Is(reason, netcode.ErrLost)) {
		w.menu.Tell(sentence(reason)+". "+standings, ui.Accent)
	}
	w.leave()
}

// fail shows in the menu why a match could not start or go on.
func (w *window) fail(reason error, fromOptions bool) {
	tint := ui.Bad
	if errors.Is(reason, netcode.ErrHostLeft) || errors.Is(reason, netcode.ErrEnded) {
		tint = ui.Accent // nothing went wrong
	}
	w.menu.Tell(sentence(reason), tint)
	if fromOptions {
		w.failure, w.finished = reason, w.options.Unattended
	}
}

// sentence gives an error a capital, unless it begins with an address or a path.
func sentence(err error) string {
	text := cut(strings.TrimPrefix(err.Error(), "netcode: "), maxTextBytes) // it may quote the host
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
