package vectors

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
)

// ledger is what each end of one seat has sent and got.
type ledger struct {
	emitted, shown []int // events
	given, run     []int // commands
	asked          map[int]*netcode.Pending[bell]
	requestsRun    map[int]int
	answered       int
	published      int // the latest value, and
	current        int // the one that the client has
	joins, missed  int
	quiet          bool // the rules send nothing
}

func (l *ledger) rules(r *netcode.Room[chip, stick]) netcode.Rules[chip, stick] {
	ticks := 0
	return netcode.Rules[chip, stick]{
		Join:    func(*netcode.Player[stick]) { l.joins++ },
		Missed:  func(*netcode.Player[stick]) { l.missed++ },
		Command: func(_ *netcode.Player[stick], c any) { l.run = append(l.run, c.(bell).N) },
		Request: func(_ *netcode.Player[stick], c any, reply netcode.Reply) {
			n := c.(bell).N
			if l.requestsRun[n]++; n%3 == 0 {
				reply(nil, fmt.Errorf("not %d", n))
			} else {
				reply(bell{-n}, nil)
			}
		},
		Tick: func() {
			if ticks++; l.quiet || l.joins == 0 {
				return
			}
			if ticks%11 == 0 {
				l.emitted = append(l.emitted, ticks)
				r.Emit(bell{ticks})
			}
			if ticks%500 == 0 {
				r.Reset(nil)
			}
			if ticks%25 == 0 {
				l.published = ticks
				r.Publish(table{Speed: ticks})
			}
		},
	}
}

// frame takes a frame, and the answers that have come by then.
func (l *ledger) frame(p *tap[chip]) {
	f := p.frame()
	for _, event := range f.Events {
		if state, ok := event.Value.(table); ok {
			l.current = state.Speed
		} else {
			l.shown = append(l.shown, event.Value.(bell).N)
		}
	}
	l.missed += f.EventsDropped
	for _, n := range slices.Sorted(maps.Keys(l.asked)) {
		if !l.asked[n].Ready() {
			continue
		}
		answer, err := l.asked[n].Result()
		if refused := errors.Is(err, netcode.ErrRefused); refused != (n%3 == 0) || !refused && answer.N != -n || l.requestsRun[n] != 1 {
			p.t.Errorf("request %d ran %d times, and gave %v, %v", n, l.requestsRun[n], answer, err)
		}
		p.takes("answer", n)
		p.gives("answer", answer.N, fmt.Sprint(cmp.Or(err, errors.New(""))))
		delete(l.asked, n)
		l.answered++
	}
}

// misfortunes plays a seat through outages, reloads and changes of transport, and then compares
// the two ends' logs. It returns the run.
func misfortunes(t *testing.T, seed uint64, frames int) []any {
	world, dice := &clock.Fake{Luck: seed}, rand.New(rand.NewPCG(seed, 0))
	l := &ledger{asked: map[int]*netcode.Pending[bell]{}, requestsRun: map[int]int{}}
	p := newTap(t, "outages, reloads and changes of transport", chips, world, serve(t, chips, l.rules, netcode.ServerOptions{Rate: 10}, world))
	poor := netcode.Link{Lag: 50 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1}
	setLink := func(to netcode.Link) { p.must(p.client.Tune(netcode.Settings{Link: to})) }
	setLink(poor)
	play := func(frames int) {
		for range frames {
			world.Advance(100 * time.Millisecond)
			l.frame(p)
		}
	}
	play(15)

	dark, outages, reloads, changes := 0, 0, 0, 0
	for n := 1; n <= frames; n++ {
		play(1)
		if dark--; dark == 0 {
			setLink(poor)
		}
		switch roll := dice.IntN(100); {
		case roll < 30:
			l.given = append(l.given, n)
			p.send(bell{n})
		case roll < 45:
			p.takes("request", bell{n})
			l.asked[n] = netcode.Ask[bell](p.client, bell{n})
		case roll < 48 && dark < -20:
			setLink(netcode.Link{Loss: 1})
			dark, outages = 1+dice.IntN(80), outages+1
		case roll >= 97 && dark < 30: // a new client gives up on a host that it cannot reach in 4.5 s
			p.reload()
			clear(l.asked)
			reloads++
			for i := 0; p.client.Seat().Room == "" && i < 45; i, dark = i+1, dark-1 {
				if dark == 0 || dark == 1 {
					setLink(poor)
				}
				play(1)
			}
		case roll >= 94 && roll < 97:
			p.link.Closed(nil)
			changes++
		}
	}
	l.quiet = true
	setLink(poor)
	play(80)

	if !slices.Equal(l.shown, l.emitted) || l.current != l.published || l.missed > 0 {
		t.Errorf("seed %d: the events\n%v arrived as\n%v, and the value %d as %d; %d missed", seed, l.emitted, l.shown, l.published, l.current, l.missed)
	}
	if !slices.Equal(l.run, l.given) || len(l.asked) > 0 || slices.Max(slices.Collect(maps.Values(l.requestsRun))) > 1 {
		t.Errorf("seed %d: the commands\n%v ran as\n%v; %d requests are open, and these ran: %v", seed, l.given, l.run, len(l.asked), l.requestsRun)
	}
	if l.joins != 1 || min(outages, reloads, changes, l.answered) == 0 {
		t.Errorf("seed %d: %d joins, %d outages, %d reloads, %d changes, %d answers; %v", seed, l.joins, outages, reloads, changes, l.answered, p.client.Err())
	}
	return p.rows
}

func TestNoMessageIsLostOrRepeated(t *testing.T) {
	for seed := range uint64(40) {
		misfortunes(t, seed, 600)
	}
}

func TestVectorsOfMisfortunes(t *testing.T) { checkVectors(t, "run-resumes", misfortunes(t, 1, 250)) }
