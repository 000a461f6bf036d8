package worlds

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

func TestDiggingOnTheRunIsPredictedAndCheap(t *testing.T) {
	tiles := rock(1024, 128)
	n, _ := mine(t, tiles, nettest.Options{Seed: 1})
	p := join(n, "Ann")
	before := p.Stats().Totals
	p.Input.Run = true
	p.OnFrame = func(f frame) {
		if own := f.Get(f.Own); own.Dug > 1 && tilesOf(f).At(int(own.X-2)/cell, int(own.Y/cell)) != 0 {
			t.Fatalf("the miner is drawn within rock, at %+v", own)
		}
	}
	const seconds = 60
	n.Run(seconds * time.Second)
	after := p.Stats().Totals
	corrections, rate := float64(after.Corrections-before.Corrections)/seconds, float64(after.BytesIn-before.BytesIn)/seconds
	dug := p.Last.Get(p.Last.Own).Dug
	t.Logf("%d cells dug, with %.2f corrections and %.0f bytes a second", dug, corrections, rate)
	if dug < 400 || corrections >= 0.2 || rate >= 4000 {
		t.Error("that is too few, or too many")
	}
	if tilesOf(p.Last).Has(100, 20, 100, 20) || tilesOf(p.Last).Has(1000, 20, 1000, 20) {
		t.Error("it has cells that are far out of sight")
	}
}

func TestALateJoinerSoonHasItsSurroundingsAndNeverFalls(t *testing.T) {
	for link, within := range map[netcode.Link]time.Duration{
		{Lag: 50 * ms, Bandwidth: 1_000_000}: 2 * time.Second, {Lag: 50 * ms, Loss: 0.2, Bandwidth: 64_000}: 10 * time.Second,
	} {
		n, _ := mine(t, rock(1024, 128), nettest.Options{Seed: 2})
		p, began, took := n.Join(over("Ann", link)), n.Now(), time.Hour
		p.OnFrame = func(f frame) {
			if own := f.Get(f.Own); own != nil && own.Y != 20*cell {
				t.Fatalf("on %+v it fell to %v", link, own.Y)
			} else if own != nil && tilesOf(f).Has(50, 0, 150, 50) {
				took = min(took, n.Now()-began)
			}
		}
		n.Run(within)
		if t.Logf("on %+v the screen is complete after %v", link, took); took > within {
			t.Error("that is too late")
		}
	}
}

func TestAnEditThatTheHostDoesNotMakeIsTakenBack(t *testing.T) {
	tiles := rock(256, 64)
	n, r := mine(t, tiles, nettest.Options{})
	p := join(n, "Ann")
	p.Input.Run = true
	n.Run(40 * ms)
	p.Input.Run = false
	if tilesOf(p.Last).At(101, 20) != 0 {
		t.Fatal("the dig was not predicted")
	}
	r.Get(r.Players()[0].Avatar()).X = 50 * cell // before her input comes
	n.Run(time.Second)
	if wantSameCells(t, p.Last, tiles); tiles.At(101, 20) == 0 {
		t.Error("the host dug there too")
	}
}

func TestEveryCopyOfAGridEndsAsTheHosts(t *testing.T) {
	for seed := range uint64(6) {
		dice, tiles := rand.New(rand.NewPCG(seed, 1)), rock(300, 100)
		n, _ := mine(t, tiles, nettest.Options{Seed: seed})
		var file bytes.Buffer
		options := over("Ann", usual)
		options.Record = &file
		players := []*player{n.Join(options), join(n, "Bob")}
		for range 60 {
			p := players[dice.IntN(2)]
			p.Input.Run = dice.IntN(2) == 0
			setLink(t, p, []netcode.Link{usual, usual, {Lag: 150 * ms, Loss: 0.2}, {Bandwidth: 48_000}, {Loss: 1}}[dice.IntN(5)])
			for range dice.IntN(30) {
				x, y := 60+dice.IntN(100), dice.IntN(60)
				for i := range 1 + dice.IntN(8)/7*100 {
					tiles.Set(x+i%10, y+i/10, uint16(1+dice.IntN(1000)))
				}
				n.Run(30 * ms)
			}
		}
		for _, p := range players {
			p.Input.Run = false
			setLink(t, p, usual)
		}
		n.Run(15 * time.Second)
		wantSameCells(t, players[0].Last, tiles)
		wantSameCells(t, players[1].Last, tiles)

		check(t, players[0].Close())
		replay := must(netcode.NewReplay(game, bytes.NewReader(file.Bytes()), netcode.Settings{}))
		for _, back := range []time.Duration{0, time.Second} {
			check(t, replay.Seek(replay.Length()-back))
			wantSameCells(t, replay.Client().Frame(), tiles)
		}
	}
}

func TestGridsPastTheLimitsAreRefusedByName(t *testing.T) {
	if _, err := netcode.NewGrid(1<<15, 1<<12, 1); err == nil || !strings.Contains(err.Error(), "at most 67108864 cells") {
		t.Error(err)
	}
	type layers struct{ All []*netcode.Grid }
	_, err := netcode.Dial(netcode.Game[miner, keys]{Events: []any{layers{}}}, "127.0.0.1", netcode.ClientOptions{})
	if err == nil || !strings.Contains(err.Error(), "one grid") {
		t.Error(err)
	}
}

// BenchmarkRestingGrid is a second of a room with one player, who stands still.
func BenchmarkRestingGrid(b *testing.B) {
	for name, tiles := range map[string]*netcode.Grid{"128x64": rock(128, 64), "4096x1024": rock(4096, 1024)} {
		b.Run(name, func(b *testing.B) {
			n, _ := mine(b, tiles, nettest.Options{})
			join(n, "Ann")
			for b.Loop() {
				n.Run(time.Second)
			}
		})
	}
}
