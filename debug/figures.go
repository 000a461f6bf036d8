package debug

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

// gauges are the figures, three to a row.
var gauges = [...]struct {
	name, help string
	read       func(*netcode.Stats) string
}{
	{"render time", "The moment of the host's time that the picture shows.",
		func(s *netcode.Stats) string { return fmt.Sprintf("%.2f s", s.RenderTime.Seconds()) }},
	{"delay", "How far the picture is behind. A narrow line adds what follows a +.",
		func(s *netcode.Stats) string { return delayText(s.Delay-s.ExtraDelay, s.ExtraDelay) }},
	{"in the buffer", "Snapshots that wait to be drawn. With none, frames starve.",
		func(s *netcode.Stats) string { return strconv.Itoa(s.Buffered) }},
	{"round trip", "The time to the host and back.",
		func(s *netcode.Stats) string { return millis(s.RoundTrip) }},
	{"jitter", "How far snapshots arrive from their schedule, on average.",
		func(s *netcode.Stats) string { return millis(s.Jitter) }},
	{"kB/s in / out", "Payload received and sent in the last second.",
		func(s *netcode.Stats) string { return brief(kilo(s.BytesIn)) + " / " + brief(kilo(s.BytesOut)) }},
	{"dropped", "Packets that never came, since joining.",
		func(s *netcode.Stats) string { return strconv.FormatInt(s.Totals.Dropped, 10) }},
	{"late", "Snapshots that came after their time was drawn, since joining.",
		func(s *netcode.Stats) string { return strconv.FormatInt(s.Totals.Late, 10) }},
	{"frame rate", "Frames drawn in the last second.",
		func(s *netcode.Stats) string { return fmt.Sprintf("%.0f fps", s.FrameRate) }},
	{"transport", "What carries the snapshots. A WebSocket stalls on each loss.",
		func(s *netcode.Stats) string { return cmp.Or(transportNames[s.Totals.Transport], "none") }},
	{"path", "Direct to the host, or by a hub's relay.",
		func(s *netcode.Stats) string { return cmp.Or(s.Totals.Path, "none") }},
}

var transportNames = map[string]string{"udp": "UDP", "webrtc": "WebRTC", "websocket": "WebSocket", "memory": "memory"}

// readout is the statistics in words, as of the last refresh.
type readout struct {
	prediction           string // empty for a game without a step function
	verdict              string
	unhealthy            bool // frames have lately been bad, or are now
	throttled            bool // the host holds snapshots back
	suggestion, inputLag time.Duration
	delay, extraDelay    time.Duration // the first includes the second
	figures              [len(gauges)]string
	graphs               [len(charts)]string
	uses                 []useRow

	lines      []string // the verdict, if it has been wrapped
	linesWidth float64  // to this width
}

func readoutOf(s *netcode.Stats) readout {
	r := readout{
		verdict: s.Verdict, unhealthy: s.Cause != stats.NoCause || s.To < 0, throttled: s.ExtraDelay > 0 || s.Bandwidth > 0,
		suggestion: s.Cure, inputLag: inputLag(s), delay: s.Delay, extraDelay: s.ExtraDelay,
	}
	r.prediction, r.uses = describePrediction(&s.Prediction), useRows(s.Traffic)
	for i, g := range gauges {
		r.figures[i] = g.read(s)
	}
	for i, c := range charts {
		r.graphs[i] = c.caption(s.History)
	}
	return r
}

func (o *Overlay) drawFigures(r ui.Rect) {
	for i, g := range gauges {
		box := figure(r, i)
		o.live.Label(box.CutTop(11), g.name, note)
		o.live.Label(box.CutTop(14), o.readout.figures[i], ui.Style{Size: 13})
	}
}

// note is the style of small print.
var note = ui.Style{Size: 10, Color: ui.Muted}

func inMillis(d time.Duration) float64 { return float64(d) / float64(ms) }
func kilo(bytes int) float64           { return float64(bytes) / 1000 }
func millis(d time.Duration) string    { return brief(inMillis(d)) + " ms" }
func percent(share float64) string     { return brief(100*share) + "%" }

// delayText writes the chosen delay, and what is added to it while the host holds snapshots back.
func delayText(chosen, extra time.Duration) string {
	if extra == 0 {
		return millis(chosen)
	}
	return brief(inMillis(chosen)) + "+" + millis(extra)
}

// brief writes a number with two significant digits, or as a whole one from 10 up.
func brief(v float64) string {
	step := 1.0
	if size := math.Abs(v); size < 1 {
		step = 100
	} else if size < 10 {
		step = 10
	}
	if v = math.Round(v*step) / step; v == 0 {
		return "0" // never "-0"
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
