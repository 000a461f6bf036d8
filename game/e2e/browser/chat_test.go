package browser_test

import (
	"flag"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/netcode"
)

var hiddenFor = flag.Duration("hidden", time.Second, "how long the chat's test hides its tab; over a minute overflows the queue of events")

func TestChatOutlastsACutAReloadAndAHiddenTab(t *testing.T) {
	server, _ := serve(t, "circle", netcode.ServerOptions{})
	front := newFront(t, server)
	b := newTab(t, chromedp.Navigate(front.page+"?name=Bo"))
	b.offline.Store(true)
	b.playing()
	ann := dial(t, server, "Ann")
	b.say("one")
	b.logged("Bo one")

	t.Log("lines from both sides of a cut show once, though the page is reloaded in it")
	front.cut("/ws")
	b.say("three")
	ann.says(t, "two")
	b.shows("toast", "Reconnecting")
	b.logged("Bo one", "Sending: three")
	b.do(chromedp.Reload())
	b.shows("play", "Try again")
	front.mend()
	b.click("#play")
	b.logged("Bo one", "Ann two", "Bo three")
	if times := ann.hears(t, "three"); times != 1 {
		t.Errorf("Ann has the line %d times", times)
	}

	t.Log("a hidden tab misses nothing of a busy game")
	b.playing()
	server.AddBots(8)
	b.hide()
	ann.says(t, "four", "five")
	time.Sleep(*hiddenFor)
	ann.says(t, "six")
	b.show()
	b.logged("Bo one", "Ann two", "Bo three", "Ann four", "Ann five", "Ann six")

	t.Log("past the limit the text stays in the box")
	// All in one task, for a slow machine could type within the limit.
	kept := ask[string](b, `Array.from({length: 6}, (_, i) => ($("say").value = i, $("chat").requestSubmit(), $("say").value)).join("")`)
	if kept != "5" {
		t.Errorf("the box kept %q", kept)
	}
	b.await(`/too fast/.test($("chat-status").innerText)`)
	for i := range 5 {
		ann.hears(t, strconv.Itoa(i))
	}

	t.Log("so does a line that is too long, and one that shows nothing is dropped")
	const submit = `($("say").value = %s, $("chat").requestSubmit(), $("say").value.length == %d)`
	b.await(submit, `"😀".repeat(203)`, 2*203)
	b.shows("chat-status", "3 characters too many")
	b.await(submit+` && !game.outbox.lines.some(line => line.text == "\u200b")`, `"\u200b"`, 0)
}
