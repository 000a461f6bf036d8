package vectors

import (
	"math"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
)

// vectorRun is a real server with one tapped client.
type vectorRun struct {
	*tap[chip]
	host   *clock.Machine
	room   *netcode.Room[chip, stick]
	count  int // of chips beside the avatar
	frames int
}

func startRun(t *testing.T, name string, count int, uptime time.Duration, options netcode.ServerOptions) *vectorRun {
	world := &clock.Fake{Luck: 1}
	world.Advance(uptime)
	v := &vectorRun{host: &clock.Machine{World: world}, count: count}
	options.AlwaysOn = true
	v.tap = newTap(t, name, chips, world, serve(t, chips, v.rules, options, v.host))
	return v
}

// rules has chips that speed up, bounce, teleport, go and come, and an avatar that is
// now and then knocked where its client could not have foreseen.
func (v *vectorRun) rules(r *netcode.Room[chip, stick]) netcode.Rules[chip, stick] {
	v.room = r
	v.reset(1)
	n := 0
	return netcode.Rules[chip, stick]{
		Join:    v.seat,
		Command: func(_ *netcode.Player[stick], command any) { r.Emit(command) },
		Tick: func() {
			n++
			for id, c := range r.All() {
				i := snapshot.Slot(int32(id)) + 1
				if c.Tag < 0 {
					c.Y += float64(n % 2)
					c.X += 9 * bit(n%50 == 0)
				} else {
					c.X, c.Y = float64((n+i*i)*(n+i)/8%1601)/4, math.Abs(float64((n*(i%9+2)+i*37)%200-100))
					c.Turn = float64((n*90*(i%3-1)+i*500)&(wire.AngleSteps-1)) * (2 * math.Pi / wire.AngleSteps)
					c.Tag = int32(i + n/40)
				}
				if (n+i*17)%97 == 0 {
					r.Teleport(id)
				}
			}
			switch n % 80 {
			case 30:
				for id, c := range r.All() {
					if snapshot.Slot(int32(id)) == 1+n/80%2 && c.Tag >= 0 {
						r.Remove(id)
					}
				}
				r.Publish(bell{n})
			case 60:
				r.Spawn(chip{})
			}
		},
	}
}

func (v *vectorRun) reset(speed int) {
	v.room.Reset(table{Speed: speed})
	for range v.count {
		v.room.Spawn(chip{})
	}
	for _, p := range v.room.Players() {
		v.seat(p)
	}
}

func (v *vectorRun) seat(p *netcode.Player[stick]) {
	id, _ := v.room.Spawn(chip{Tag: -1})
	p.SetAvatar(id)
}

// play draws and steers for a number of ms, and then takes the figures.
func (v *vectorRun) play(ms, frameRate int) netcode.Stats {
	for range ms * frameRate / 1000 {
		v.World.Advance(time.Second / time.Duration(frameRate))
		if v.frame().Player == 0 {
			continue // a client that adapts to any game knows no input before its welcome
		}
		v.frames++
		v.input(stick{Walk: int8(v.frames/9%7 - 3), Spin: v.frames%5 == 0})
	}
	return v.stats()
}

func (v *vectorRun) watch(x, y float64) {
	v.takes("watch", x, y)
	v.client.Watch(x, y)
}

// finish checks the vectors, and that the run has met with what it is there for.
func (v *vectorRun) finish(name string, met map[string]int64) {
	v.t.Helper()
	for what, count := range met {
		if count <= 0 {
			v.t.Errorf("the run has no %s", what)
		}
	}
	checkVectors(v.t, name, v.rows)
}

func TestVectorsOfACleanLink(t *testing.T) {
	v := startRun(t, "a clean link, as the counters pass 65535", 3, wire.TickTime(1<<16-40), netcode.ServerOptions{})
	v.send(bell{1}) // before there is a seat
	v.stats()
	v.play(500, 144)
	v.watch(0, 0)
	v.takes("dropNext")
	v.client.DropNext()
	v.send(bell{2})
	v.play(600, 60)
	v.room.Remove(v.room.Players()[0].Avatar())
	v.play(200, 60)
	v.seat(v.room.Players()[0])
	v.play(200, 60)
	v.seat(v.room.Players()[0])
	v.play(200, 60)
	v.reset(3)
	s := v.play(400, 60).Totals
	v.takes("close")
	v.must(v.client.Close())
	v.frame()
	v.finish("run-clean", map[string]int64{"drop": s.Dropped, "correction": s.Corrections})
}

func TestVectorsOfARoughLink(t *testing.T) {
	const ms = time.Millisecond
	v := startRun(t, "a rough link", 4, 0, netcode.ServerOptions{Rate: 30})
	rough := netcode.Link{Lag: 60 * ms, Jitter: 45 * ms, Loss: 0.2, Burst: 2, Duplicate: 0.05, Reorder: 0.1}
	v.SetDrift(0.01)
	v.tune(netcode.Settings{Link: rough})
	v.play(2000, 40)
	v.watch(100, 50)
	v.play(800, 40)
	v.reset(2)
	v.play(800, 40)
	v.tune(netcode.Settings{Link: rough, Drawing: netcode.Extrapolated, NoPrediction: true})
	v.play(400, 40)
	v.tune(netcode.Settings{Link: rough, Drawing: netcode.Newest, Delay: 30 * ms})
	v.play(400, 40)
	v.tune(netcode.Settings{Link: netcode.Link{Lag: 20 * ms}})
	v.play(400, 40)
	v.host.Freeze(200 * ms)
	v.play(600, 40)
	v.World.Advance(150 * ms)
	v.tune(netcode.Settings{Link: rough, AutoDelay: true})
	s := v.play(1200, 40).Totals
	v.finish("run-rough", map[string]int64{
		"duplicate": s.Duplicates, "late snapshot": s.Late, "reordering": s.Reordered, "correction": s.Corrections,
		"loss": s.LossFrames, "jitter": s.JitterFrames, "stall": s.StallFrames, "hitch": s.HitchFrames,
	})
}

func TestVectorsOfACrowd(t *testing.T) {
	const budget, rate = 16_000, 10
	v := startRun(t, "a crowd, in parts and over the budget", 700, 0, netcode.ServerOptions{Rate: rate, Budget: budget})
	v.tune(netcode.Settings{Link: netcode.Link{Lag: 20 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.15}})
	s := v.play(1800, 30).Totals
	v.finish("run-crowd", map[string]int64{
		"thinning": s.Withheld, "second part": s.Packets - s.Snapshots, "drop": s.Dropped, "sparse snapshots": s.SparseFrames,
	})
}

func TestVectorsOfAClientLeftBehind(t *testing.T) {
	v := startRun(t, "a gap that outlasts the baselines, so that the host skips snapshots", 3, 0, netcode.ServerOptions{})
	v.play(300, 30)
	v.tune(netcode.Settings{Link: netcode.Link{Loss: 1}})
	v.play(1300, 30)
	v.tune(netcode.Settings{Link: netcode.Link{Lag: 100 * time.Millisecond}})
	v.finish("run-behind", map[string]int64{"skipped snapshot": v.play(1000, 30).Totals.Withheld})
}

func TestVectorsOfAnOutage(t *testing.T) {
	v := startRun(t, "outages of the link and of the host, resumes and a kick", 3, time.Hour, netcode.ServerOptions{Rate: 20})
	good, dead := netcode.Settings{Link: netcode.Link{Lag: 30 * time.Millisecond}}, netcode.Settings{Link: netcode.Link{Lag: 30 * time.Millisecond, Loss: 1}}
	v.tune(good)
	v.play(700, 30)
	v.tune(dead)
	v.play(700, 30)
	v.tune(good)
	v.play(700, 30)
	v.Freeze(400 * time.Millisecond)
	v.World.Advance(3500 * time.Millisecond) // as in a hidden tab
	v.play(300, 30)
	v.tune(dead)
	v.play(2600, 15)
	v.send(bell{3})
	v.tune(good)
	s := v.play(1200, 30).Totals
	v.host.Freeze(6 * time.Second)
	v.play(7000, 10)
	v.room.Emit(bell{4})
	v.room.Kick(v.room.Players()[0], "enough")
	v.play(200, 30)
	v.finish("run-outage", map[string]int64{"resume": s.Reconnects, "jump": s.ClockJumps, "starvation": s.StarvedFrames})
}

func TestVectorsOfALongRoundTrip(t *testing.T) {
	v := startRun(t, "a round trip of 1.3 s, so that inputs take two packets", 1, 0, netcode.ServerOptions{Rate: 10})
	v.tune(netcode.Settings{Link: netcode.Link{Lag: 650 * time.Millisecond}})
	v.World.Advance(wire.TickLength)
	v.reset(2)
	for range 40 { // input without frames, after a reset
		v.World.Advance(100 * time.Millisecond)
		if v.client.Seat().Room != "" {
			v.input(stick{Walk: 1})
		}
	}
	v.play(2000, 20)
	v.tune(netcode.Settings{Link: netcode.Link{Lag: 650 * time.Millisecond, Loss: 1}})
	v.play(300, 20)
	v.tune(netcode.Settings{Link: netcode.Link{Lag: 650 * time.Millisecond}})
	s := v.play(1500, 20)
	v.finish("run-far", map[string]int64{"prediction": s.Totals.Predictions, "cure": int64(s.Cure)})
}

func TestVectorsOfAnOfferOnARoughLink(t *testing.T) {
	v := startRun(t, "an offer on a rough link, with long frames", 0, 0, netcode.ServerOptions{})
	link := netcode.Link{Lag: 150 * time.Millisecond, Jitter: 60 * time.Millisecond, Loss: 0.15}
	v.tune(netcode.Settings{Link: link, Delay: 60 * time.Millisecond})
	for range 2 {
		v.play(900, 50)
		v.play(100, 10)
	}
	s := v.play(5000, 50)
	v.tune(netcode.Settings{Link: link, Delay: s.Cure})
	taken := v.play(500, 50)
	v.finish("run-offer", map[string]int64{
		"hitch": s.Totals.HitchFrames, "offer": int64(s.Cure), "cure": int64(strings.Count(taken.Verdict, "now covers")),
	})
}

func TestVectorsOfANarrowLine(t *testing.T) {
	v := startRun(t, "a narrow line, and a set-up in pieces", 30, 0, netcode.ServerOptions{})
	v.play(500, 20)
	v.tune(netcode.Settings{Link: netcode.Link{Bandwidth: 32_000}, CountTraffic: true})
	narrow := v.play(7000, 20)
	busy := v.play(3000, 4)
	v.room.Reset(table{Speed: 2, Map: strings.Repeat("é€", 800)})
	s := v.play(2000, 20)
	v.finish("run-narrow", map[string]int64{
		"doubt about the line": int64(strings.Count(busy.Verdict, "is too busy")),
		"estimate":             int64(narrow.Bandwidth), "count of bytes": int64(len(s.Traffic)), "stretch": int64(narrow.ExtraDelay), "skipped snapshot": s.Totals.Withheld,
	})
}
