package simtest

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/stats"
)

// The overlay's two worst presets.
var (
	mobile = netcode.Link{Lag: 50 * ms, Jitter: 20 * ms, Loss: 0.03, Burst: 2}
	awful  = netcode.Link{Lag: 150 * ms, Jitter: 60 * ms, Loss: 0.15}
)

// playWithHitches stops the player's machine for 80 ms in each second, and gives each second's statistics to check.
func playWithHitches(n *network, p *player, seconds int, check func(netcode.Stats)) {
	for range seconds {
		p.Freeze(80 * ms)
		n.Run(time.Second)
		check(p.Stats())
	}
}

func TestABadLinkOrABusyMachineIsNoNarrowLine(t *testing.T) {
	long(t)
	for _, link := range []netcode.Link{{}, mobile, awful, {Loss: 0.5}} {
		for _, stall := range []time.Duration{80 * ms, 300 * ms, 900 * ms} {
			n := start(t, jostle(20))
			p := join(t, n, netcode.Link{})
			setLink(t, p, link)
			for second := range 30 {
				p.Freeze(stall)
				if n.Run(time.Second); p.Stats().Bandwidth > 0 {
					t.Errorf("%+v, stalling for %v: after %d s, %q", link, stall, second, p.Stats().Verdict)
					break
				}
			}
		}
	}
}

func TestTheCauseAndTheOfferStayUntilTheOfferEndsTheStutter(t *testing.T) {
	long(t)
	for _, link := range []netcode.Link{mobile, awful} {
		n := start(t, jostle(20))
		p := join(t, n, link)
		playWithHitches(n, p, 20, func(netcode.Stats) {})
		var offers []time.Duration
		playWithHitches(n, p, 30, func(s netcode.Stats) {
			if s.Cause != stats.CauseLoss && s.Cause != stats.CauseJitter || s.Cure == 0 {
				t.Fatalf("%+v: %q", link, s.Verdict)
			}
			if len(offers) == 0 || offers[len(offers)-1] != s.Cure {
				offers = append(offers, s.Cure)
			}
		})

		tune(t, p, func(s *netcode.Settings) { s.Delay = offers[len(offers)-1] })
		n.Run(2 * time.Second)
		before, offering := p.Stats().Totals, 0
		playWithHitches(n, p, 30, func(s netcode.Stats) {
			if s.Cure > 0 {
				offering++
			}
		})
		after := p.Stats().Totals
		// Bursts of loss have no longest, so one may still get through, and be told of for its 5 seconds.
		starved := after.LossFrames + after.JitterFrames - before.LossFrames - before.JitterFrames
		if len(offers) > 3 || starved > 1 || offering > 5 {
			t.Errorf("%+v: offers of %v; then %d frames starve, with an offer in %d seconds", link, offers, starved, offering)
		}
	}
}

func TestTheVerdictClearsSoonAfterTheLink(t *testing.T) {
	n := start(t, glider)
	p := join(t, n, netcode.Link{Lag: 50 * ms, Loss: 0.25, Burst: 3})
	n.Run(5 * time.Second)
	rough := p.Stats().Cause
	setLink(t, p, netcode.Link{Lag: 50 * ms})
	if n.Run(7 * time.Second); rough != stats.CauseLoss || !strings.HasPrefix(p.Stats().Verdict, "Smooth") {
		t.Errorf("%v, and then %q", rough, p.Stats().Verdict)
	}
}

func TestTheVerdictSaysWhenTheDelayIsRaised(t *testing.T) {
	n := start(t, jostle(50))
	p := join(t, n, netcode.Link{Lag: 20 * ms})
	setLink(t, p, netcode.Link{Lag: 20 * ms, Bandwidth: 48 * kbit})
	raised := 0
	for range 40 {
		n.Run(250 * ms)
		s := p.Stats()
		says := strings.Contains(s.Verdict, fmt.Sprintf("raised from 75 to %d ms", s.Delay.Round(ms)/ms))
		if s.Delay != netcode.DefaultDelay+s.ExtraDelay || says != (s.ExtraDelay > 0) {
			t.Fatalf("%q, at a delay of %v with %v extra", s.Verdict, s.Delay, s.ExtraDelay)
		}
		if says {
			raised++
		}
	}
	if raised < 30 {
		t.Errorf("the delay was raised in only %d of 40 readings", raised)
	}
}

func TestTrafficNamesWhatTakesTheBytes(t *testing.T) {
	n := start(t, func(r *room) rules {
		for range 100 {
			r.Spawn(dot{})
		}
		noise, ticks := uint32(1), 0
		return rules{Tick: func() {
			for _, d := range r.All() {
				noise = noise*1664525 + 1013904223
				d.X, d.Tag = d.X+1, int32(noise>>16)
			}
			if ticks++; ticks%6 == 0 {
				r.Emit(stage{strings.Repeat("x", 100)})
			}
		}}
	})
	p := join(t, n, netcode.Link{Lag: 20 * ms})
	if uses := p.Stats().Traffic; uses != nil {
		t.Errorf("unasked, it counted %v", uses)
	}
	tune(t, p, func(s *netcode.Settings) { s.CountTraffic = true })
	n.Run(7 * time.Second)
	s, total, events := p.Stats(), 0, 0
	for _, use := range s.Traffic {
		if total += use.Bytes; use.Kind == stats.UseEvent && use.Name == "stage" {
			events = use.Bytes
		}
	}
	// Each Tag has 16 random bits, and each event 100 letters.
	most := s.Traffic[0]
	if most.Kind != stats.UseField || most.Name != "Tag" || most.Bytes < 100*2*60 || most.Bytes > 100*3*60 ||
		events < 1000 || events > 1500 || math.Abs(float64(total)/float64(s.BytesIn)-1) > 0.05 {
		t.Errorf("%v, of %d bytes a second", s.Traffic, s.BytesIn)
	}
}
