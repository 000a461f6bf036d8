package browser_test

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"example.com/hindsight/netcode"
)

// BenchmarkBrowserFrame times a second client in the page, which draws nothing. An
// op is all the work of receiving snapshots, and of blending one frame for each.
// The browser's clock is coarse, but its errors cancel in the sums.
func BenchmarkBrowserFrame(b *testing.B) {
	server, address := serve(b, "hello", netcode.ServerOptions{})
	server.AddBots(3)
	page := newTab(b, chromedp.Navigate(address))
	var cost struct{ Decode, Blend, Snapshots, Entities float64 }
	for b.Loop() {
		cost = ask[struct{ Decode, Blend, Snapshots, Entities float64 }](page, `new Promise(async (done) => {
			const [{Machine}, {webSocket}, {move}] = await Promise.all(["./net/client/machine.js", "./net/link/socket.js", "./scene/move.js"].map(m => import(m)))
			const cost = {Decode: 0, Blend: 0}
			const timed = (sum, work) => { const start = performance.now(); work(); cost[sum] += performance.now() - start }
			const dial = (receiver, ...rest) => webSocket("ws://" + location.host + "/ws")({...receiver, datagram(bytes) {
				timed("Decode", () => receiver.datagram(bytes))
				timed("Blend", () => { cost.Entities = client.frame().entities.length })
			}}, ...rest)
			const client = new Machine({dial, move, now: () => performance.now()})
			client.step()
			setTimeout(() => { client.close(); done({...cost, Snapshots: client.stats().totals.snapshots}) }, 10000)
		})`)
	}
	b.ReportMetric((cost.Decode+cost.Blend)/cost.Snapshots*1e6, "ns/op")
	b.ReportMetric(cost.Decode/cost.Snapshots, "decode-ms")
	b.ReportMetric(cost.Blend/cost.Snapshots, "blend-ms")
	b.ReportMetric(cost.Entities, "entities")
}

// BenchmarkBrowserHiddenTab reports a hidden tab's memory in a busy game, and what is left once it
// is shown and has taken the events that waited. An iteration is a second: give it -benchtime 300x.
func BenchmarkBrowserHiddenTab(b *testing.B) {
	server, address := serve(b, "circle", netcode.ServerOptions{})
	server.AddBots(8)
	page := newTab(b, chromedp.Navigate(address+"?name=Bo"))
	page.playing()
	page.hide()
	kilobytes := func() float64 {
		call(page, heapprofiler.CollectGarbage, cdp.Empty{})
		heap := call(page, runtime.GetHeapUsage, cdp.Empty{})
		return (heap.UsedSize + heap.EmbedderHeapUsedSize + heap.BackingStorageSize) / 1000
	}
	time.Sleep(30 * time.Second) // for the page's code to be compiled
	before := kilobytes()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(before, "kB-before")
	b.ReportMetric(kilobytes(), "kB-after")
	page.show()
	page.await(`game.frame.state == "playing" && game.client.stats().totals.reconnects == 0`)
	time.Sleep(5 * time.Second) // for the effects among them to fade
	b.ReportMetric(kilobytes(), "kB-shown")
}
