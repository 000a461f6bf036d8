package simtest

import (
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

type (
	idler      struct{ X, Speed int }
	idlerInput struct{ Walk int }
)

type idleRig struct {
	*nettest.Network[idler, idlerInput]
	player  *nettest.Player[idler, idlerInput]
	avatar  *idler
	movedAt time.Duration // when the host last took up a move
}

func newIdleRig(t *testing.T, link netcode.Link) *idleRig {
	r := &idleRig{}
	game := netcode.Game[idler, idlerInput]{Name: "idlers", Move: func(e *idler, in idlerInput, _ any) { e.X += in.Walk + e.Speed }}
	r.Network = nettest.New(t, game, func(room *netcode.Room[idler, idlerInput]) netcode.Rules[idler, idlerInput] {
		walking := false
		return netcode.Rules[idler, idlerInput]{
			Join: func(p *netcode.Player[idlerInput]) {
				id, avatar := room.Spawn(idler{})
				r.avatar = avatar
				p.SetAvatar(id)
			},
			Tick: func() {
				for _, p := range room.Players() {
					if p.Input().Walk == 2 && !walking {
						r.movedAt = room.Time()
					}
					walking = p.Input().Walk == 2
				}
			},
		}
	}, nettest.Options{Seed: 1})
	r.player = r.Join(netcode.ClientOptions{Settings: netcode.Settings{Link: link}})
	r.Run(5 * time.Second)
	return r
}

func (r *idleRig) bytesSentIn(d time.Duration) float64 {
	before := r.player.Stats().Totals.BytesOut
	r.Run(d)
	return float64(r.player.Stats().Totals.BytesOut - before)
}

func TestIdleClientSendsAThirdOfTheBytesUnlessItsAvatarMoves(t *testing.T) {
	for _, lag := range []time.Duration{20 * time.Millisecond, 50 * time.Millisecond, 150 * time.Millisecond} {
		r := newIdleRig(t, netcode.Link{Lag: lag})
		idle := r.bytesSentIn(4 * time.Second)
		r.avatar.Speed = 1 // the input stays neutral, so these are the packets of a client that never batches
		r.Run(5 * time.Second)
		from := r.avatar.X
		coasting := r.bytesSentIn(4 * time.Second)
		t.Logf("lag %v: %.0f B/s against %.0f", lag, idle/4, coasting/4)
		if idle > coasting/3 || r.avatar.X-from != 4*netcode.TickRate {
			t.Errorf("lag %v: %v bytes when idle and %v when coasting, for %d steps", lag, idle, coasting, r.avatar.X-from)
		}
	}
}

func TestFirstMoveAfterIdlingComesNoLaterAndIsPredicted(t *testing.T) {
	long(t)
	for _, link := range []netcode.Link{{}, {Lag: 50 * time.Millisecond}, {Lag: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}} {
		meanWait := func(before idlerInput) (mean time.Duration) {
			const tries = 40
			r := newIdleRig(t, link)
			for try := range time.Duration(tries) {
				r.player.Input = before
				r.Run(600*time.Millisecond + try*try*3*time.Millisecond)
				r.player.Input.Walk = 2
				pressed := r.Now()
				r.Run(500 * time.Millisecond)
				if r.movedAt < pressed {
					t.Fatalf("%+v: move %d was lost", link, try)
				}
				mean += (r.movedAt - pressed) / tries
			}
			if n := r.player.Stats().Totals.Corrections; n != 0 {
				t.Errorf("%+v: %d corrections", link, n)
			}
			return mean
		}
		idle, busy := meanWait(idlerInput{}), meanWait(idlerInput{Walk: 1})
		t.Logf("%+v: %v after idling, %v otherwise", link, idle, busy)
		if idle > busy+4*time.Millisecond { // the two runs meet ticks at different phases
			t.Errorf("%+v: a move takes %v after idling, and %v otherwise", link, idle, busy)
		}
	}
}
