package browser_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

// openPrivateRoom opens a room from the start screen, and returns its code.
func (b *tab) openPrivateRoom(name string) string {
	b.t.Helper()
	b.shows("new-room", "New private room")
	b.await(`$("name").value = %q`, name)
	b.click("#new-room")
	b.shows("invitation", "This room is private")
	return ask[string](b, `$("big-code").innerText`)
}

func TestASpectatorGetsASeatOrGoesOnWatching(t *testing.T) {
	server, address := serve(t, "bounce", netcode.ServerOptions{Rooms: 2, MaxPlayers: 1, MaxSpectators: 1})
	ann := dial(t, server, "Ann")
	b := newTab(t, chromedp.Navigate(address+"?name=Bob#room=1"))
	b.shows("status", "full")
	b.shows("room-list", "1 player")
	b.snap("full")
	b.click("#watch-instead")
	ann.hears(t, "Bob is watching")
	b.await(`!$("game").inert && game.frame.own == 0 && game.news.roster.members.length == 1`)

	b.click("#sit")
	b.shows("toast", "You go on watching")
	b.snap("watching")

	must(t, ann.Close())
	b.await(`game.news.roster.members.length == 0`)
	b.click("#sit")
	b.await(isPlaying + ` && game.client.seat.room == "1" && game.client.seat.name == "Bob" && location.hash == "#room=1"`)
	b.await(`!$("log").innerText.includes("expired")`)
}

func TestTheListOfRoomsStaysPutAndMarksWhatHasClosed(t *testing.T) {
	server, address := serve(t, "bounce", netcode.ServerOptions{Rooms: 2})
	b := newTab(t, chromedp.Navigate(address))
	const join = "#room-list li:last-child button:last-child"
	b.shows("room-list", "Room 2")
	before := b.centre(join)
	b.do(chromedp.Focus(chromedp.CSS(join)))
	dialWith(t, server, netcode.ClientOptions{Room: "2"})
	b.shows("room-list", "1 player")
	if after := b.centre(join); after != before || !b.holds(`document.activeElement.matches(%q) && $("room-list").lastChild.innerText.includes("Room 2")`, join) {
		t.Errorf("Join was at %v and is at %v, or has lost the focus", before, after)
	}

	go func() { _ = server.Drain(t.Context()) }()
	b.await(`$("room-list").innerText.includes("Closed") && !$("room-list").querySelector("button:enabled")`)
	b.snap("closed")
}

func TestAPrivateRoomIsOpenedSharedAndModerated(t *testing.T) {
	server, address := serveWith(t, session.HostOptions{Scene: "bounce", PrivateRooms: 1})
	b := newTab(t, phone(375, 620), chromedp.Navigate(address))
	b.shows("rooms", "Room 1")
	b.snap("rooms")
	code := b.openPrivateRoom("Bob")
	b.snap("invitation")
	b.await(`$("link").value == %q`, address+"#room="+code)

	t.Log("the bare address leads its owner back, and a guest comes by the code or by a mangled link")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
	b.await(isPlaying + ` && game.client.seat.resumed && game.news.roster.host == game.frame.player`)
	guest := newTab(t, chromedp.Navigate(address+")?name=Di&room="+code+")."))
	guest.await(isPlaying+` && game.client.seat.room == %q && !game.client.close()`, code)
	guest.click("#any-room")
	guest.do(chromedp.SendKeys(chromedp.CSS("#code"), strings.ToLower(code)+"\r"))
	guest.await(isPlaying+` && game.client.seat.room == %q && !game.client.close()`, code)

	t.Log("on a phone, Kick and Ban are a finger apart, and a long name leaves room for them")
	enter := func() *native {
		client, err := session.Join(server.Addr().String(), netcode.ClientOptions{Name: strings.Repeat("W", 32), Room: code})
		must(t, err)
		t.Cleanup(func() { _ = client.Close() })
		return &native{Client: client}
	}
	cy := enter()
	b.await(`game.news.roster.members.length == 2 && game.news.roster.members[1].name[0] == "W"`)
	b.do(chromedp.Tap(chromedp.CSS("#open")))
	b.press("menu", "Players")
	b.shows("players", "WWW")
	b.snap("players")
	b.await(`(([kick, ban]) => ban.left - kick.right >= 16 && ban.height >= 44 && ban.right < innerWidth)(
		[...document.querySelectorAll(".kick :not([hidden])")].map(e => e.getBoundingClientRect()))`)
	b.press("players", "Ban")
	b.shows("question", "They share your address, so only their name is kept out")
	b.snap("ban")
	b.click("#agree")
	poll.Until(t, "the ban", func() bool { return errors.Is(cy.Err(), netcode.ErrKicked) })
	if err := enter().Wait(t.Context()); !errors.Is(err, netcode.ErrKicked) {
		t.Errorf("the banned guest came back with %v", err)
	}

	b.press("players", "Lift the ban")
	b.await(`!$("players").innerText.includes("banned")`)
	must(t, enter().Wait(t.Context()))

	t.Log("a drain is counted down")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	go func() { _ = server.Drain(ctx) }()
	b.click("#close")
	b.shows("toast", "The host shuts down in 4:")
}

func TestALockedHostsPrivateRoomTakesThePasswordAndOutlastsItsLastPlayer(t *testing.T) {
	server, address := serveWith(t, session.HostOptions{
		Scene: "bounce", PrivateRooms: 2, Server: netcode.ServerOptions{Password: "sesame", MaxSpectators: 1},
	})
	b := newTab(t, chromedp.Navigate(address))
	b.press("rooms", "New private room")
	b.shows("status", "password")
	b.do(chromedp.KeyEvent("sesame"))
	b.press("rooms", "New private room")
	b.press("question", "Send it")
	b.shows("invitation", "This room is private")
	code := ask[string](b, `$("big-code").innerText`)
	ann := dialWith(t, server, netcode.ClientOptions{Name: "Ann", Room: code, Password: "sesame"})
	b.press("menu", "Leave")

	t.Log("a spectator who is the last in it takes a seat there")
	b.await(`!game && (location.hash = "room=%s&watch=1")`, code)
	b.press("join", "Watch")
	b.shows("password-row", "Password")
	b.do(chromedp.KeyEvent("sesame\r"))
	b.press("question", "Send it")
	b.await(`game.news.roster.members.length == 1`)
	must(t, ann.Close())
	b.await(`game.news.roster.members.length == 0 && !$("game").inert`)
	b.press("match", "Play")
	b.await(isPlaying+` && game.client.seat.room == %q`, code)
}
