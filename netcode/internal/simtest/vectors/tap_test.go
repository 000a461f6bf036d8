package vectors

import (
	"cmp"
	"errors"
	"regexp"
	"testing"
	"time"

	"example.com/hindsight/assets/webtest"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/netcode/stats"
)

// The vectors' game. Its rules work in whole steps, so it runs alike on any processor.
type (
	chip struct {
		X, Y float64 `net:"scale=4"`
		Turn float64 `net:"angle"`
		Tag  int32
	}
	stick struct {
		Walk int8 `net:"min=-2,max=2"`
		Spin bool
	}
	table struct {
		Speed int
		Map   string `json:",omitempty"`
	}
	bell struct{ N int }
)

var chips = netcode.Game[chip, stick]{
	Events: []any{table{}, bell{}}, Commands: []any{bell{}},
	Move: func(c *chip, s stick, setup any) {
		on, _ := setup.(table)
		c.X += float64(int(s.Walk) * on.Speed)
		if s.Spin {
			c.Turn += 0.5
		}
	},
}

func checkVectors(t *testing.T, name string, rows []any) {
	t.Helper()
	webtest.Check(t, "../../../../assets/webtest/vectors/"+name+".jsonl", rows)
}

// asChip is an entity that has at least a chip's fields.
type asChip interface{ chip() chip }

func (c chip) chip() chip { return c }

// dialer makes the link under a tap.
type dialer func(*link.Simulator, clock.Clock) link.Dialer

// serve starts a server on the host's clock, and returns the way to it.
func serve[E any](t *testing.T, game netcode.Game[E, stick], rules func(*netcode.Room[E, stick]) netcode.Rules[E, stick],
	options netcode.ServerOptions, host clock.Clock,
) dialer {
	var in door
	clock.Set(&options, host)
	options.Extensions = []netcode.Extension{&in}
	if _, err := netcode.NewServer(game, rules, options); err != nil {
		t.Fatal(err)
	}
	return func(sim *link.Simulator, c clock.Clock) link.Dialer {
		return link.Pipe{Lobby: in.lobby, Sim: sim, Meter: &link.Meter{}, HostClock: host, ClientClock: c}.Dial
	}
}

// door is a transport that only keeps its server's lobby.
type door struct {
	transport.None
	lobby link.Lobby
}

func (d *door) Serve(s transport.Server) (transport.Service, error) {
	d.lobby = s.Lobby
	return d, nil
}

// tap is a client's clock and transport. It notes, as the rows of a run, all that goes into that
// client and all that comes out.
type tap[E asChip] struct {
	*clock.Machine
	transport.None
	t    *testing.T
	game netcode.Game[E, stick]
	dial dialer

	client *netcode.Client[E, stick]
	step   *clock.Step // the client's
	link   *tappedLink[E]
	rows   []any
	last   time.Duration
	token  string // the real one, which is random
}

func newTap[E asChip](t *testing.T, name string, game netcode.Game[E, stick], world *clock.Fake, dial dialer) *tap[E] {
	p := &tap[E]{Machine: &clock.Machine{World: world}, t: t, game: game, dial: dial, rows: []any{[]any{"run", name}}}
	p.start(netcode.ClientOptions{})
	return p
}

func (p *tap[E]) start(options netcode.ClientOptions) {
	options.Name, options.Extension = "Ann", p
	clock.Set(&options, p)
	var err error
	p.client, err = netcode.Dial(p.game, "localhost", options)
	p.must(err)
}

// reload replaces the client by one that has its token. The old one goes without a word.
func (p *tap[E]) reload() {
	token := p.client.Token()
	p.takes("reload")
	p.gives("token", token)
	p.link.closed = true
	p.link.inner.Close()
	p.start(netcode.ClientOptions{Token: token, Settings: netcode.Settings{Link: p.client.Settings().Link}})
}

func (p *tap[E]) Reach(transport.Target) (transport.Way, bool) {
	return transport.Way{Dialer: func(sim *link.Simulator, meter *link.Meter) link.Dialer {
		return func(r link.Receiver) link.Link {
			p.gives("dial")
			p.link = &tappedLink[E]{tap: p, to: r, meter: meter}
			p.link.inner = p.dial(sim, p.Machine)(p.link)
			return p.link
		}
	}}, true
}

func (p *tap[E]) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// takes notes a call, with the time since the last.
func (p *tap[E]) takes(call string, args ...any) {
	p.rows = append(p.rows, append([]any{call, p.Now() - p.last}, args...))
	p.last = p.Now()
}

// gives notes a result of the last call.
func (p *tap[E]) gives(kind string, values ...any) {
	p.rows = append(p.rows, append([]any{">" + kind}, values...))
}

func (p *tap[E]) Loop(step clock.Step) {
	p.step = &step
	p.Machine.Loop(func(now time.Duration) (time.Duration, bool) {
		if p.step != &step {
			return 0, false // its client was reloaded
		}
		p.takes("step")
		return step(now)
	})
}

type tappedLink[E asChip] struct {
	link.Nowhere
	tap    *tap[E]
	inner  link.Link
	to     link.Receiver
	meter  *link.Meter
	closed bool
}

var (
	tokenMember = regexp.MustCompile(`"token":"\w+"`)
	// The JavaScript client adapts to any game, so its hello names none.
	schemaMember = regexp.MustCompile(`"schema":"\w+",`)
)

func (l *tappedLink[E]) SendDatagram(b []byte) {
	l.tap.gives("datagram", append([]byte{}, b...))
	l.meter.Out.Add(int64(len(b)))
	l.inner.SendDatagram(b)
}

func (l *tappedLink[E]) SendMessage(b []byte) {
	b = schemaMember.ReplaceAll(b, nil)
	l.tap.gives("message", string(b))
	l.meter.Out.Add(int64(len(b)))
	l.inner.SendMessage(tokenMember.ReplaceAll(b, []byte(l.tap.token)))
}

// Route names the transport that the browser's client starts on.
func (l *tappedLink[E]) Route() link.Route { return link.Route{Transport: link.WebSocket} }

func (l *tappedLink[E]) Close() {
	l.tap.gives("close")
	l.closed = true
	l.inner.Close()
}

func (l *tappedLink[E]) Datagram(b []byte) {
	l.arrive("datagram", append([]byte{}, b...), len(b), func() { l.to.Datagram(b) })
}

func (l *tappedLink[E]) Message(b []byte) {
	l.tap.token = cmp.Or(string(tokenMember.Find(b)), l.tap.token)
	b = tokenMember.ReplaceAll(b, []byte(`"token":"SEAT"`))
	l.arrive("message", string(b), len(b), func() { l.to.Message(b) })
}

func (l *tappedLink[E]) Closed(err error) { l.arrive("closed", nil, 0, func() { l.to.Closed(err) }) }

// arrive follows each arrival with a step, as a browser must, whose timers may sleep.
func (l *tappedLink[E]) arrive(call string, content any, size int, deliver func()) {
	if l.closed {
		return
	}
	l.tap.takes(call, content)
	l.meter.In.Add(int64(size))
	deliver()
	(*l.tap.step)(l.tap.Now())
}

func millis(d time.Duration) float64 { return webtest.Round(float64(d) / float64(time.Millisecond)) }

// digest stands for a table: the number of rows, then the sum of each column, with
// row i counted 1 + i%7 times.
func digest[T any](rows []T, columns func(T) []float64) []float64 {
	sums := []float64{float64(len(rows))}
	for i, row := range rows {
		for j, value := range columns(row) {
			if i == 0 {
				sums = append(sums, 0)
			}
			sums[1+j] += float64(1+i%7) * value
		}
	}
	for j := range sums {
		sums[j] = webtest.Round(sums[j])
	}
	return sums
}

func bit(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

func (p *tap[E]) frame() netcode.Frame[E] {
	p.takes("frame")
	f := p.client.Frame()
	on, _ := f.Setup.(table)
	p.gives("frame", f.State, millis(f.Time), bit(f.Starved), on.Speed, f.Player, f.Own, bit(f.Predicted), webtest.Round(f.Loading),
		digest(f.Entities, func(e netcode.Entity[E]) []float64 {
			c := e.State.chip()
			return []float64{float64(e.ID), c.X, c.Y, c.Turn, float64(c.Tag)}
		}))
	for _, event := range f.Events {
		p.gives("event", millis(event.Time), event.Value)
	}
	if f.EventsDropped > 0 {
		p.gives("dropped", f.EventsDropped)
	}
	var refusal *wire.Refusal
	switch err := p.client.Err(); {
	case errors.As(err, &refusal) && refusal.Code == wire.CodeProtocol:
		p.gives("error", refusal.Code) // each client has its own words for it
	case refusal != nil:
		p.gives("error", refusal.Code, refusal.Text)
	case errors.Is(err, netcode.ErrNoAnswer):
		p.gives("error", "no-answer")
	case errors.Is(err, netcode.ErrLost):
		p.gives("error", "lost")
	case err != nil:
		p.gives("error", "closed")
	}
	return f
}

func (p *tap[E]) input(s stick) {
	p.takes("input", s.Walk, bit(s.Spin))
	p.client.SetInput(s)
}

func (p *tap[E]) send(b bell) {
	p.takes("send", b)
	p.must(p.client.Send(b))
}

func (p *tap[E]) tune(s netcode.Settings) {
	p.takes("tune", map[string]any{
		"delay": millis(s.Delay), "autoDelay": s.AutoDelay, "predict": !s.NoPrediction, "countTraffic": s.CountTraffic,
		"drawing": [...]string{"interpolated", "extrapolated", "newest"}[s.Drawing],
	})
	p.must(p.client.Tune(s))
}

func (p *tap[E]) stats() netcode.Stats {
	p.takes("stats")
	s := p.client.Stats()
	ms := func(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
	fates, runs, trails := "", []any{}, []any{}
	for _, mark := range s.Timeline {
		fates += mark.Fate.String()[:1]
	}
	for _, run := range s.BadFrames {
		runs = append(runs, []any{millis(run.From), millis(run.To), run.Frames, run.Cause.String(), millis(run.Cure)})
	}
	for _, trail := range s.Watched.Trails {
		trails = append(trails, digest(trail, func(at stats.Point) []float64 { return []float64{at.X, at.Y, bit(at.Jump)} }))
	}
	uses := []any{}
	for _, use := range s.Traffic {
		uses = append(uses, []any{use.Kind, use.Name, use.Bytes})
	}
	p.gives("stats", map[string]any{
		"renderTime": millis(s.RenderTime), "now": millis(s.Now), "delay": millis(s.Delay), "rate": s.Rate,
		"buffered": s.Buffered, "from": s.From, "to": s.To, "roundTrip": millis(s.RoundTrip), "jitter": millis(s.Jitter),
		"bandwidth": s.Bandwidth, "bytesIn": s.BytesIn, "bytesOut": s.BytesOut, "frameRate": int(s.FrameRate),
		"verdict": s.Verdict, "cause": s.Cause.String(), "cure": millis(s.Cure), "fates": fates, "badFrames": runs,
		"timeline": digest(s.Timeline, func(m stats.Snapshot) []float64 {
			return []float64{float64(m.Seq), ms(m.Time) / 1000, float64(m.Bytes), ms(m.Lateness)}
		}),
		"history": digest(s.History, func(h stats.Sample) []float64 {
			return []float64{ms(h.Margin), ms(h.RoundTrip), float64(h.BytesIn), ms(h.TickCost), h.Correction, float64(h.Bandwidth)}
		}),
		"watched": []any{s.Watched.ID, trails, digest(s.Watched.Dots, func(d stats.Dot) []float64 { return []float64{float64(d.Seq), d.X, d.Y} })},
		"totals":  s.Totals, "extraDelay": millis(s.ExtraDelay), "traffic": uses,
	})
	return s
}
