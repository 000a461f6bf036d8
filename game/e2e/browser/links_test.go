package browser_test

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/game/internal/session"
)

func TestAMangledLinkIsMendedOrLeadsToTheCodeField(t *testing.T) {
	const code = "7K3M-9XPD-4RTW-W"
	h, err := session.StartHub(session.HubOptions{Listen: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(func() { _ = h.Close() })
	home := fmt.Sprintf("http://%s:%d/", lanName, h.Addr().Port())
	b := newTab(t)
	open := func(path string) { b.await(`location.href = %q`, home+path) } // Navigate fails on a page that moves on

	for _, path := range []string{code + ".", code + ")", code + "/"} {
		open(path + "?lag=5#room=2")
		b.await(`location.href == %q && !window.seen && (window.seen = !$("play").disabled)`, home+code+"?lag=5#room=2")
	}
	for path, reason := range map[string]string{
		"A" + code[1:]: "one of its characters is wrong", "7K3M-9XQD-4RTW-W": "one of its characters is wrong", code[:7]: "too short",
	} {
		open(path)
		b.await(`$("code").value == %q && $("status").innerText.includes(%q)`, path, reason)
	}
	b.snap("hub")

	t.Log("the field takes a whole link, and a dead code says that its host has left")
	b.await(`$("code").value = %q`, home+code+"?watch=1&name=Bo")
	b.click("#play")
	b.shows("status", "its host has left")
	b.shows("target", "As a spectator")
	b.snap("dead-code")
	b.do(chromedp.SendKeys(chromedp.CSS("#code"), "4pjf ytqc 0143 m\r"))
	b.await(`location.pathname == "/4PJF-YTQC-0143-M"`)
}
