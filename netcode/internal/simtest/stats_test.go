package simtest

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
	"example.com/hindsight/netcode/stats"
)

func TestDroppedIsWhatTheLinkDropped(t *testing.T) {
	long(t)
	for name, link := range map[string]netcode.Link{
		"loss":    {Lag: 50 * ms, Loss: 0.1, Burst: 3},
		"mess":    {Lag: 50 * ms, Jitter: 30 * ms, Loss: 0.1, Duplicate: 0.2, Reorder: 0.2},
		"no loss": {Lag: 50 * ms, Jitter: 30 * ms, Duplicate: 0.2, Reorder: 0.2},
	} {
		n := start(t, glider)
		p := join(t, n, link)
		p.Input.Walk = 1 // an idle client acks so rarely that a long burst loses some acks for good
		n.Run(4 * time.Minute)
		reordered := p.Stats().Totals.Reordered > 0
		setLink(t, p, netcode.Link{}) // so that nothing is on its way at the end
		n.Run(time.Second + ms)
		totals, server := p.Stats().Totals, n.Server.Stats()
		share := float64(totals.Dropped) / float64(server.PacketsSent)
		if totals.Dropped != server.PacketsSent-totals.Packets || math.Abs(share-link.Loss) > link.Loss/4 {
			t.Errorf("%s: %d sent, and %+v", name, server.PacketsSent, totals)
		}
		if server.PacketsLost != totals.Dropped || reordered != (link.Reorder > 0) || (totals.Duplicates > 0) != (link.Duplicate > 0) {
			t.Errorf("%s: the host counts %d lost, and the client %+v", name, server.PacketsLost, totals)
		}
	}
}

func TestDroppingSnapshot343Blends342With344(t *testing.T) {
	n := start(t, func(r *room) rules {
		_, d := r.Spawn(dot{})
		return rules{Tick: func() { d.X = math.Pow(math.Round(r.Time().Seconds()*60)-340, 2) }} // 4, 9, 16
	})
	p := join(t, n, netcode.Link{})
	p.FrameRate = 240
	n.Run(342*tick + ms - n.Now())
	p.DropNext()
	checked := 0
	p.OnFrame = func(f frame) {
		if along := f.Time.Seconds()*60 - 342; along > 0.01 && along < 1.99 {
			checked++
			s := p.Stats()
			if x := f.Entities[0].State.X; s.From != 342 || s.To != 344 || math.Abs(x-(4+6*along)) > 1e-3 || f.Starved {
				t.Errorf("%.2f ticks after 342 it is at %v, between %d and %d", along, x, s.From, s.To)
			}
		}
	}
	n.Run(time.Second)
	for _, mark := range p.Stats().Timeline {
		if (mark.Fate == stats.Dropped) != (mark.Seq == 343) {
			t.Errorf("snapshot %d is %v", mark.Seq, mark.Fate)
		}
	}
	if checked < 7 {
		t.Errorf("only %d frames fell in the gap", checked)
	}
}

func TestEachCauseIsNamedRightly(t *testing.T) {
	link := netcode.Link{Lag: 100 * ms}
	for _, test := range []struct {
		cause  stats.Cause
		word   string
		rate   int
		inject func(n *network, p *player)
	}{
		{stats.CauseLoss, "lost", 60, func(n *network, p *player) { outage(t, n, p, 150*ms) }},
		{stats.CauseLoss, "lost", 60, func(_ *network, p *player) { setLink(t, p, netcode.Link{Lag: link.Lag, Loss: 0.3, Burst: 4}) }},
		{stats.CauseJitter, "jitter", 20, func(_ *network, p *player) { setLink(t, p, netcode.Link{Lag: link.Lag, Jitter: 90 * ms}) }},
		{stats.CauseJitter, "jitter", 60, func(_ *network, p *player) { setLink(t, p, netcode.Link{Lag: 250 * ms}) }},
		{stats.CauseStall, "host stalled", 60, func(n *network, _ *player) { n.Stall(150 * ms) }},
		{stats.CauseStall, "host stalled", 60, func(n *network, _ *player) { n.Stall(600 * ms) }},
		{stats.CauseStall, "host stalled", 60, func(n *network, _ *player) { n.Stall(2500 * ms) }},
		{stats.CauseHitch, "this machine", 60, func(_ *network, p *player) { p.Freeze(200 * ms) }},
		{stats.CauseSparse, "too rarely", 20, func(_ *network, p *player) { tune(t, p, func(s *netcode.Settings) { s.Delay = 30 * ms }) }},
	} {
		n := startWith(t, glider, netcode.ServerOptions{Rate: test.rate})
		p := join(t, n, link)
		if s := p.Stats(); s.Cause != stats.NoCause || !strings.HasPrefix(s.Verdict, "Smooth") {
			t.Fatalf("before any fault: %q", s.Verdict)
		}
		test.inject(n, p)
		n.Run(4 * time.Second)
		s := p.Stats()
		other := slices.ContainsFunc(s.BadFrames, func(run stats.BadFrame) bool { return run.Cause != test.cause })
		if s.Cause != test.cause || other || !strings.Contains(s.Verdict, test.word) {
			t.Errorf("%v gave %q, from %+v", test.cause, s.Verdict, s.BadFrames)
		}
	}
}

func TestVerdictTellsOfALongOutageAfterIt(t *testing.T) {
	n := start(t, glider)
	p := join(t, n, netcode.Link{})
	n.Stall(8 * time.Second)
	if n.Run(11 * time.Second); p.Stats().Cause != stats.CauseStall {
		t.Error(p.Stats().Verdict)
	}
}

func TestCureWouldHaveHiddenTheFault(t *testing.T) {
	n := start(t, glider)
	p := join(t, n, netcode.Link{Lag: 50 * ms})
	starvedBy := func() int64 {
		before := p.Stats().Totals.StarvedFrames
		outage(t, n, p, 200*ms)
		n.Run(2 * time.Second)
		return p.Stats().Totals.StarvedFrames - before
	}
	first := starvedBy()
	cure := p.Stats().Cure
	tune(t, p, func(s *netcode.Settings) { s.Delay = cure })
	n.Run(4 * time.Second)
	if second := starvedBy(); first == 0 || second > 0 || cure > 240*ms+2*tick { // the outage may also take an anchor of the next two snapshots
		t.Errorf("%d frames starved, then %d at the cure of %v", first, second, cure)
	}
}

func TestFiguresMatchTheLink(t *testing.T) {
	n := start(t, glider)
	p := join(t, n, netcode.Link{Lag: 50 * ms, Jitter: 10 * ms})
	n.Run(10 * time.Second)
	before := p.Stats().Totals.BytesIn
	n.Run(time.Second)
	s := p.Stats()
	near := func(name string, got, want, by float64) {
		if math.Abs(got-want) > by {
			t.Errorf("%s is %v; want %v ± %v", name, got, want, by)
		}
	}
	near("the round trip", s.RoundTrip.Seconds(), 0.1, 0.01)
	near("jitter", s.Jitter.Seconds(), 0.005, 0.002)
	near("the frame rate", s.FrameRate, 60, 1)
	near("the buffer", float64(s.Buffered), 4.5, 1.5)
	near("bytes a second", float64(s.BytesIn), float64(s.Totals.BytesIn-before), 100)
	near("the margin", s.History[len(s.History)-1].Margin.Seconds(), 0.06, 0.02)
	near("the history", float64(len(s.History)), 200, 0)
}

func TestWatchShowsDotsAndAllThreeWaysToDraw(t *testing.T) {
	n := startWith(t, glider, netcode.ServerOptions{Rate: 20})
	p := join(t, n, netcode.Link{})
	p.Watch(glide(p.Last.Time), 10)
	n.Run(2*time.Second + 20*ms)
	drawn := p.Frame().Entities[0].State.X
	w := p.Stats().Watched
	if w.ID != 1 || len(w.Dots) != 60 {
		t.Fatalf("%+v", w)
	}
	for way, want := range map[netcode.Drawing]float64{
		netcode.Interpolated: drawn, netcode.Extrapolated: glide(n.Now()), netcode.Newest: w.Dots[59].X,
	} {
		tune(t, p, func(s *netcode.Settings) { s.Drawing = way })
		trail, x := w.Trails[way], p.Frame().Entities[0].State.X
		if len(trail) < 85 || len(trail) > 95 || math.Abs(trail[len(trail)-1].X-want) > 0.1 || math.Abs(x-want) > 0.1 {
			t.Errorf("way %d draws at %v, with a trail of %d to %v; want %v", way, x, len(trail), trail[len(trail)-1], want)
		}
	}
	if p.Unwatch(); p.Stats().Watched.ID != 0 {
		t.Error("it is still watched")
	}
}

func TestVerdictIsTrueOfWhatIsDrawn(t *testing.T) {
	for want, change := range map[string]func(*network, *player){
		"Drawing the newest": func(n *network, p *player) {
			tune(t, p, func(s *netcode.Settings) { s.Drawing = netcode.Newest })
			n.Run(5 * time.Second)
			outage(t, n, p, 200*ms)
		},
		"Drawing a guess": func(_ *network, p *player) {
			tune(t, p, func(s *netcode.Settings) { s.Drawing = netcode.Extrapolated })
		},
		"only 10 frames a second": func(n *network, p *player) {
			p.FrameRate = 10
			n.Run(8 * time.Second)
		},
		"would have hidden it.":   func(n *network, p *player) { outage(t, n, p, 300*ms) },
		"beyond lag compensation": func(n *network, p *player) { outage(t, n, p, 400*ms) },
	} {
		n := start(t, glider)
		p := join(t, n, netcode.Link{Lag: 50 * ms})
		change(n, p)
		n.Run(time.Second)
		if s := p.Stats(); !strings.Contains(s.Verdict, want) || (s.Cure > 0) != strings.Contains(s.Verdict, "A delay of") {
			t.Errorf("got %q with a cure of %v; want %q", s.Verdict, s.Cure, want)
		}
	}
}

func TestWatchPassesOverOnesOwnPointerButNotOnesOwnBody(t *testing.T) {
	type mouse struct{ X, Y float64 }
	for want, move := range map[netcode.ID]func(*dot, mouse, any){
		1: func(d *dot, m mouse, _ any) { d.X, d.Y = m.X, m.Y },
		2: func(d *dot, _ mouse, _ any) { d.X, d.Y = 101, 52 },
	} {
		n := nettest.New(t, netcode.Game[dot, mouse]{Move: move}, func(r *netcode.Room[dot, mouse]) netcode.Rules[dot, mouse] {
			r.Spawn(dot{X: 110, Y: 50})
			id, _ := r.Spawn(dot{})
			return netcode.Rules[dot, mouse]{Join: func(p *netcode.Player[mouse]) { p.SetAvatar(id) }}
		}, nettest.Options{})
		p := n.Join(netcode.ClientOptions{})
		p.Input = mouse{100.3, 50}
		n.Run(time.Second)
		if p.Watch(100.3, 50); p.Stats().Watched.ID != int32(want) {
			t.Errorf("it watches %d; want %d", p.Stats().Watched.ID, want)
		}
	}
}
