package browser_test

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"example.com/hindsight/netcode"
)

func TestStrayClicksAndKeysAreHarmless(t *testing.T) {
	_, address := serve(t, "bounce", netcode.ServerOptions{})
	b := newTab(t, chromedp.Navigate(address+"?lag=30"))
	b.await(`!$("play").disabled`)

	t.Log("two Enters on Play join")
	b.do(chromedp.SendKeys(chromedp.CSS("#name"), "Bob\r\r"))
	b.playing()

	t.Log("the current scene's tab, and a digit with the menu open, send nothing")
	b.await(`game.client.send = type => { document.title = type }`)
	b.click(`#scenes [aria-pressed="true"]`)
	b.do(chromedp.KeyEvent("h1"))
	b.click("#close")
	b.await(`document.title == "Hindsight"`)
	b.do(chromedp.KeyEvent("1"))
	b.await(`document.title == "Switch" && delete game.client.send`)

	t.Log("Escape drops a draft, and opens nothing")
	b.key(keyDown, "Enter")
	b.do(chromedp.KeyEvent("oops"))
	b.key(keyDown, "Escape")
	b.await(`$("say").value == "" && !$("say").matches(":focus") && !$("menu").open`)

	t.Log("steering right on a Workman keyboard, which types h, opens nothing")
	for _, what := range []input.DispatchKeyEventType{keyDown, keyUp} {
		call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: what, Key: "h", Code: "KeyD"})
	}
	b.await(`!$("menu").open`)

	t.Log("Enter on a slider does nothing")
	b.key(keyDown, "F3")
	b.shows("figures", "round trip")
	b.do(chromedp.SendKeys(chromedp.CSS("#lag"), "\r"))
	b.frames(300 * time.Millisecond)
	b.await(`$("freeze").ariaPressed == "false"`)

	t.Log("a second click on the offered delay changes nothing")
	b.await(`!game.client.tune({delay: 2, link: {jitter: 25}})`)
	b.shows("cure", "Use ")
	offer := ask[float64](b, `($("cure").click(), parseFloat($("cure").textContent.slice(4)))`)
	b.await(`await new Promise(requestAnimationFrame) && ($("cure").click(), true)`)
	b.await(`game.client.settings.delay >= %f`, offer)

	t.Log("a double click on Leave stays on the start screen, and one on Play joins with an overlay that is not frozen")
	b.click("#freeze")
	b.shows("footnote", "Point at a mark")
	b.click("#open")
	b.doubleClick("#leave")
	b.await(`!game && $("status").innerText == ""`)
	b.doubleClick("#play")
	b.playing()
	b.await(`$("freeze").ariaPressed == "false" && !$("footnote").checkVisibility()`)
	b.await(`hindsight.totals().frames > 0`)
}
