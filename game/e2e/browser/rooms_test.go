package browser_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
)

func (b *tab) snap(name string) {
	b.t.Helper()
	if *screenshots != "" {
		picture := call(b, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		must(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o600))
	}
}

func TestRoomsAreListedWatchedOpenedAndModerated(t *testing.T) {
	server, err := session.Host(session.HostOptions{
		Listen: "127.0.0.1:0", Scenes: scenes.All(), Scene: "circle", Entities: 10, PrivateRooms: 1,
		Server: netcode.ServerOptions{Rooms: 2, MaxSpectators: 1, Logger: slog.New(slog.DiscardHandler)},
	})
	must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	ann := dial(t, server, "Ann")
	b := newTab(t, chromedp.Navigate(fmt.Sprintf("http://%s:%d/", lanName, server.Addr().Port())))
	b.shows("room-list", "1 of 64 playing")
	b.do(chromedp.SendKeys(chromedp.CSS("#name"), "Bob"))
	b.snap("rooms")

	t.Log("a spectator takes no seat, until it asks for one")
	b.click("#room-list .busy button")
	ann.hears(t, "Bob is watching")
	b.shows("hints", "Watching")
	b.await(`!$("game").inert && game.frame.own == 0 && game.news.roster.members.length == 1`)
	b.snap("watching")
	b.click("#sit")
	b.playing()
	b.click("#open")
	b.click("#leave")

	t.Log("a private room has a link, and outlasts a reload")
	b.shows("new-room", "New private room")
	b.click("#new-room")
	b.shows("invitation", "Private room")
	link := ask[string](b, `$("link").value`)
	b.do(chromedp.Reload())
	b.playing()
	b.await(`game.client.seat.resumed && $("link").value == %q`, link)

	t.Log("its opener bans a guest")
	enter := func() *native {
		client, err := session.Join(server.Addr().String(), netcode.ClientOptions{Name: "Cy", Room: ask[string](b, `new URL(%q).searchParams.get("room")`, link)})
		must(t, err)
		t.Cleanup(func() { _ = client.Close() })
		return &native{Client: client}
	}
	cy := enter()
	b.click("#invite")
	b.shows("players", "Cy")
	b.snap("private")
	b.await(`(ban => (ban.click(), ban.textContent == "Sure?" && !ban.click()))(document.querySelector(".kick button + button"))`)
	poll.Until(t, "the ban", func() bool { return errors.Is(cy.Err(), netcode.ErrKicked) })
	if err := enter().Wait(t.Context()); !errors.Is(err, netcode.ErrKicked) {
		t.Errorf("the banned guest came back with %v", err)
	}

	t.Log("a drain is counted down")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	go func() { _ = server.Drain(ctx) }()
	b.click("#close")
	b.shows("toast", "The host shuts down in 4:")
	b.snap("draining")
}
