package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/netcode"
)

func (b *bench) bytes(ctx context.Context) error {
	fmt.Print("UDP payload between the host and one bot, over a round trip of 100 ms.\n\n")
	header("Work", "kB/s to it", "kB/s from it")
	var loads []load
	for _, l := range []load{
		{scene: "hello", rate: 30}, {scene: "physics", rate: 30},
		{scene: "hello", rate: 60}, {scene: "circle", rate: 60}, {scene: "physics", rate: 60},
	} {
		l.rooms, l.each, l.links = 1, 1, []netcode.Link{{Lag: 50 * time.Millisecond}}
		loads = append(loads, l)
	}
	return b.each(ctx, loads, func(l load, c cost) error {
		row(l.name(), kilobytes(c.bytes), kilobytes(c.bytesIn))
		return nil
	})
}

func (b *bench) cpu(ctx context.Context) error {
	fmt.Print("The host's process, with rooms × bots in another. CPU is a share of one core. " +
		"\"Spread\" is links of 10 to 150 ms each way, with 2% loss; other links are perfect.\n\n")
	spread := spreadOfLags()
	return b.compare(ctx, []load{
		{scene: "circle", rate: 60, rooms: 1, each: 64, links: spread, peer: true},
		{scene: "circle", rate: 60, rooms: 1, each: 64, links: spread, transport: webSocket},
		{scene: "circle", rate: 60, rooms: 1, each: 64, links: spread, transport: webRTC},
		{scene: "circle", rate: 60, rooms: 10, each: 1, peer: true},
		{scene: "hello", rate: 30, rooms: 1, each: 64, links: spread, peer: true},
		{scene: "hello", rate: 30, rooms: 10, each: 8, links: spread, peer: true},
		{scene: bigScene, rate: 30, rooms: 1, each: 32, links: spread, peer: true},
		{scene: "circle", rate: 60, rooms: 10},
	})
}

// most raises the number of clients until the host or its crowd gives out, which is an error.
// The first two rows show what it changes for the host that ackers stand in for bots.
func (b *bench) most(ctx context.Context) error {
	l := load{scene: "hello", rate: 30, rooms: 8, each: 32, links: spreadOfLags(), further: "-name further"}
	loads := []load{l}
	l.ackers = true
	for _, l.rooms = range []int{8, 32, 40, 48, 64} {
		loads = append(loads, l)
	}
	return b.compare(ctx, loads)
}

// compare prints each load's cost, and under it the peer's. Each figure is the median of its runs,
// and each ratio the median of those of runs that were next to each other.
func (b *bench) compare(ctx context.Context, loads []load) error {
	header("Work", "CPU", "Memory", "kB/s a client", "Ticks a second", "Ticks late, 99th percentile", "Notes")
	var ours []cost
	theirs, ratios := map[variant][]cost{}, map[variant][]cost{}
	var runs []load
	for _, l := range loads {
		runs = append(runs, slices.Repeat([]load{l}, b.runs)...)
	}
	return b.each(ctx, runs, func(l load, c cost) error {
		ours = append(ours, c)
		for _, v := range variants {
			if !b.peer || !l.peer {
				break
			}
			peer, err := b.measurePeer(ctx, l, v)
			if err != nil {
				return fmt.Errorf("%v: %w", v, err)
			}
			theirs[v] = append(theirs[v], peer)
			ratios[v] = append(ratios[v], cost{cpu: c.cpu / peer.cpu, resident: c.resident / peer.resident, bytes: c.bytes / peer.bytes})
		}
		if len(ours) < b.runs {
			return nil
		}
		median(ours).print("**"+l.name()+"**", "")
		for _, v := range variants {
			if len(theirs[v]) > 0 {
				r := median(ratios[v])
				median(theirs[v]).print(v.String(), fmt.Sprintf("Ours to this: CPU %.2f, memory %.2f, bytes %.2f", r.cpu, r.resident, r.bytes))
			}
		}
		ours = nil
		clear(theirs)
		clear(ratios)
		return nil
	})
}

// median returns the run with the median CPU, with the medians of the other figures in it.
func median(runs []cost) cost {
	by := func(figure func(cost) float64) cost {
		slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(figure(a), figure(b)) })
		return runs[len(runs)/2]
	}
	m := by(func(c cost) float64 { return c.cpu })
	m.resident = by(func(c cost) float64 { return c.resident }).resident
	m.bytes = by(func(c cost) float64 { return c.bytes }).bytes
	return m
}

func (c cost) print(name, note string) {
	if c.starved != "" {
		note += "A player starved in " + c.starved + " of its frames."
	}
	row(name, percent(c.cpu), mebibytes(c.resident), kilobytes(c.bytes), fmt.Sprintf("%.1f", c.ticks), c.late, note)
}

func (b *bench) scale(ctx context.Context) error {
	fmt.Print("One bot, and one idle client at 50 ± 10 ms each way with 5% loss.\n\n")
	header("Work", "CPU", "Time a tick", "Memory", "kB/s a client", "Starved frames")
	var loads []load
	for _, l := range []load{
		{scene: "hello", entities: 300}, {scene: "hello", entities: 3000},
		{scene: "circle", entities: 100}, {scene: "circle", entities: 1000},
	} {
		l.rate, l.rooms, l.each, l.further = 60, 1, 2, "-lag 50ms -jitter 10ms -loss 5"
		loads = append(loads, l)
	}
	return b.each(ctx, loads, func(l load, c cost) error {
		row(l.name(), percent(c.cpu), fmt.Sprintf("%.0f µs", c.tickTime*1e6), mebibytes(c.resident), kilobytes(c.bytes), c.starved)
		return nil
	})
}

func kilobytes(bytes float64) string { return fmt.Sprintf("%.2f", bytes/1000) }
