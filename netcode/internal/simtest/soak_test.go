package simtest

import (
	"flag"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

var soak = flag.Duration("soak", 10*time.Minute, "simulated length of TestSoak, such as 24h")

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// restless is a world of dots that come, go and teleport, and is reset now and then.
func restless(r *room) rules {
	dice := rand.New(rand.NewPCG(uint64(r.Time()), 0))
	seatPlayer := func(p *seat) { id, _ := r.Spawn(dot{Tag: -1}); p.SetAvatar(id) }
	return rules{
		Join:    seatPlayer,
		Command: func(_ *seat, command any) { r.Emit(news{command.(note).N}) },
		Tick: func() {
			if dice.IntN(3000) == 0 {
				r.Reset(stage{"next"})
				for _, p := range r.Players() {
					seatPlayer(p)
				}
			}
			if dice.IntN(10) == 0 {
				r.Spawn(dot{Tag: dice.Int32N(1000)})
				r.Publish(score{dice.IntN(100)})
			}
			for id, d := range r.All() {
				if d.Tag < 0 {
					continue
				}
				d.X, d.Y = orbit(int(d.Tag), r.Time())
				switch dice.IntN(300) {
				case 0:
					r.Remove(id)
				case 1:
					r.Teleport(id)
				}
			}
		},
	}
}

// TestSoak starts at six months of uptime, with players who come, quit, die and
// change links.
func TestSoak(t *testing.T) {
	long(t)
	n := nettest.New(t, game, restless, nettest.Options{
		Server: netcode.ServerOptions{Rooms: 3, MaxPlayers: 4}, Seed: 7, Uptime: 183 * 24 * time.Hour,
	})
	dice := rand.New(rand.NewPCG(7, 7))
	links := []netcode.Link{{}, poorLink, roughLink, {Lag: 150 * ms, Jitter: 60 * ms, Loss: 0.15, Burst: 3, Duplicate: 0.1, Reorder: 0.1}}
	checked, astray := 0, 0
	check := func(f frame) {
		for _, e := range f.Entities {
			if x, y := orbit(int(e.State.Tag), f.Time); e.State.Tag >= 0 && !f.Starved {
				if checked++; math.Hypot(e.State.X-x, e.State.Y-y) > 1 {
					astray++ // it waits to teleport, or fades after a gap
				}
			}
		}
	}
	var players [4]*player
	churn := func() {
		i := dice.IntN(len(players))
		switch p, roll := players[i], dice.IntN(6); {
		case p == nil || p.Err() != nil:
			players[i] = n.Join(over(links[dice.IntN(len(links))]))
			players[i].OnFrame = check
		case roll == 0:
			_ = p.Close()
		case roll == 1:
			setLink(t, p, netcode.Link{Loss: 1}) // until it dies, or its turn comes again
		default:
			setLink(t, p, links[dice.IntN(len(links))])
			p.Input.Walk = int8(dice.IntN(3) - 1)
			_ = p.Send(note{N: i})
		}
		players[i].Events = nil
		if dice.IntN(20) == 0 {
			n.Stall(time.Duration(dice.IntN(1000)) * ms)
		}
	}

	const samples = 10
	var heaps []int64
	for range samples {
		for end := n.Now() + *soak/samples; n.Now() < end; n.Run(3 * time.Second) {
			churn()
		}
		heaps = append(heaps, heap()>>10)
	}
	t.Logf("%v: %d of %d entities drawn over 1 px astray; heap in KiB: %v", *soak, astray, checked, heaps)
	// Each running room and player holds some 200 KiB, and their number varies.
	if grown := heaps[samples-1] - heaps[1]; grown > 1500 || astray >= checked/20 {
		t.Errorf("the heap grew by %d KiB; %d of %d entities were astray", grown, astray, checked)
	}

	for _, p := range players {
		_ = p.Close()
	}
	n.Run(time.Minute)
	stats := n.Server.Stats()
	for _, room := range stats.Rooms {
		if room.Running || stats.Connections > 0 || stats.Refusals["protocol"]+stats.Refusals["crashed"] > 0 {
			t.Errorf("after all have left: %+v", stats)
		}
	}
}

// BenchmarkReplayAnHour reports the heap that playing an hour's recording adds.
func BenchmarkReplayAnHour(b *testing.B) {
	file := record(b, time.Hour)
	before := heap()
	for b.Loop() {
		r := open(b, file, netcode.Settings{})
		play(b, r)
		b.ReportMetric(float64(heap()-before)/1024, "KiB-held")
		runtime.KeepAlive(r)
	}
}
