package diagnose

import (
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/client/timeline"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/netcode/stats"
)

const (
	delay     = 3 * wire.TickLength
	roundTrip = 6 * wire.TickLength
)

// play feeds a monitor two seconds in which snapshots from 30 on are missing, and 30 turns up
// ten ticks late. From tick 60 on, that many frames hitch.
func play(transport string, missing int64, hitches int) stats.Client {
	m := NewMonitor(&link.Meter{}, false)
	m.Welcomed(&wire.Welcome{Rate: wire.TickRate})
	var now, newest time.Duration
	arrive := func(seq int64) {
		at := wire.TickTime(seq)
		m.Arrived(now, Arrival{
			Part: wire.Part{Parts: 1, RoundTrip: roundTrip}, Snapshot: seq, Time: at, Bytes: 30,
			Lateness: now - at, Needed: at - newest, Delay: delay, Transport: transport,
		})
		newest = max(newest, at)
	}
	for tick := range int64(120) {
		if now = wire.TickTime(tick); tick < 30 || tick >= 30+missing {
			arrive(tick)
		}
		if tick == 40 && missing > 0 {
			arrive(30)
		}
		moment := timeline.Moment{Render: now - delay, Elapsed: wire.TickLength}
		if tick >= 60 && tick%5 == 0 && hitches > 0 {
			moment.Elapsed, hitches = 200*time.Millisecond, hitches-1
		}
		m.Drew(now, Frame{Moment: moment, Live: true, Starved: moment.Render > newest})
	}
	return m.Report(now, State{Render: now - delay, Now: now, Delay: delay, Drawn: true})
}

func TestTheVerdictKnowsWhatEachTransportDoesWithALoss(t *testing.T) {
	for transport, want := range map[string]string{link.UDP: "(jitter)", link.WebRTC: "were lost", link.WebSocket: "TCP"} {
		if r := play(transport, 6, 0); !strings.Contains(r.Verdict, want) || r.Cure == 0 {
			t.Errorf("%s: %q", transport, r.Verdict)
		}
	}
}

func TestNoDelayIsOfferedAgainstHitches(t *testing.T) {
	if r := play(link.UDP, 0, 10); r.Cause != stats.CauseHitch || r.Cure != 0 || strings.Contains(r.Verdict, "delay") {
		t.Errorf("%q, with a cure of %v", r.Verdict, r.Cure)
	}
}

func TestHitchesDoNotHideWhatTheNetworkDid(t *testing.T) {
	if r := play(link.UDP, 6, 10); r.Cause != stats.CauseJitter || r.Cure == 0 {
		t.Errorf("%q, with a cure of %v", r.Verdict, r.Cure)
	}
}
