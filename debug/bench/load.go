package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hindsight/game/cli/clitest"
)

// load is a host and the processes that play on it.
type load struct {
	name    string
	host    string // flags
	players string // flags of the process that holds them all
	count   int    // of those players
	// further, unless empty, is the flags of one more client, whose frames are counted.
	further string
	// peerRooms, unless 0, is the number of rooms in which the peer does the same work.
	peerRooms int
}

// cost is what a load took of the host.
type cost struct {
	cpu      float64 // share of one core
	resident float64 // bytes, at the end
	bytes    float64 // a second, to each client
	ticks    float64 // a second, in each room
	tickTime float64 // seconds, each
	starved  string  // share of the further client's frames
}

const roundTrip100 = " -lag 50ms"

func (b *bench) bytes(ctx context.Context) error {
	fmt.Print("UDP payload from the host to one client, over a round trip of 100 ms.\n\n")
	header("Work", "kB/s")
	return b.each(ctx, []load{
		{name: "`hello`, `-rate 30`, 1 client", host: "-scene hello -rate 30", players: roundTrip100, count: 1},
		{name: "`physics`, `-rate 30`, 1 bot", host: "-scene physics -rate 30", players: "-bots 1" + roundTrip100, count: 1},
		{name: "`hello`, 1 bot", host: "-scene hello", players: "-bots 1" + roundTrip100, count: 1},
		{name: "`circle`, 1 bot", host: "-scene circle", players: "-bots 1" + roundTrip100, count: 1},
		{name: "`physics`, 1 bot", host: "-scene physics", players: "-bots 1" + roundTrip100, count: 1},
	}, func(l load, c cost) error {
		row(l.name, fmt.Sprintf("%.2f", c.bytes/1000))
		return nil
	})
}

func (b *bench) cpu(ctx context.Context) error {
	fmt.Print("The host's process, with bots in another. CPU is a share of one core.\n\n")
	header("Work", "CPU", "Memory", "kB/s a client", "Ticks a second", "Notes")
	return b.each(ctx, []load{
		{name: "`hello`, `-rate 30`, 10 rooms × 8", host: "-scene hello -rate 30 -rooms 10 -max-players 8", players: "-bots 80", count: 80, peerRooms: 10},
		{name: "`hello`, `-rate 30`, 1 room × 64", host: "-scene hello -rate 30", players: "-bots 64", count: 64, peerRooms: 1},
		{name: "`circle`, 10 rooms × 1", host: "-scene circle -rooms 10 -max-players 1", players: "-bots 10", count: 10},
		{name: "No players", host: "-rooms 10"},
		// One seat more than 32 leaves room for the further client.
		{name: "`hello`, `-rate 30`, 512 bots in 16 rooms", host: "-scene hello -rate 30 -rooms 16 -max-players 33", players: "-bots 512", count: 512, further: "-name further"},
	}, func(l load, c cost) error {
		note := ""
		if l.further != "" {
			note = "a further client starved in " + c.starved + " of its frames"
		}
		c.print(l.name, note)
		if l.peerRooms == 0 || b.peer == "" {
			return nil
		}
		return b.comparePeer(ctx, l, c)
	})
}

func (c cost) print(name, note string) {
	row(name, percent(c.cpu), mebibytes(c.resident), fmt.Sprintf("%.2f", c.bytes/1000), fmt.Sprintf("%.1f", c.ticks), note)
}

func (b *bench) scale(ctx context.Context) error {
	fmt.Print("One bot, and one idle client at 50 ± 10 ms each way with 5% loss.\n\n")
	header("Work", "CPU", "Time a tick", "Memory", "kB/s a client", "Starved frames")
	var loads []load
	for _, size := range []struct {
		scene    string
		entities int
	}{{"hello", 300}, {"hello", 3000}, {"circle", 100}, {"circle", 1000}} {
		loads = append(loads, load{
			name:    fmt.Sprintf("`%s`, %d entities", size.scene, size.entities),
			host:    fmt.Sprintf("-scene %s -entities %d", size.scene, size.entities),
			players: "-bots 1", count: 1, further: "-lag 50ms -jitter 10ms -loss 5",
		})
	}
	return b.each(ctx, loads, func(l load, c cost) error {
		row(l.name, percent(c.cpu), fmt.Sprintf("%.0f µs", c.tickTime*1e6), mebibytes(c.resident), fmt.Sprintf("%.2f", c.bytes/1000), c.starved)
		return nil
	})
}

func (b *bench) each(ctx context.Context, loads []load, report func(load, cost) error) error {
	for _, l := range loads {
		if !b.rows.MatchString(l.name) {
			continue
		}
		c, err := b.measure(ctx, l)
		if err == nil {
			err = report(l, c)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
	}
	return nil
}

// party is a dedicated host and its clients' processes.
type party struct {
	*clitest.Host
	game    clitest.Game
	clients []*clitest.Process
}

// host starts a party. Its flags are words, and then any that may hold spaces.
func (b *bench) host(ctx context.Context, words string, more ...string) (*party, error) {
	host, err := b.game.Host(ctx, slices.Concat(strings.Fields("-headless -seed 1 "+words), more)...)
	return &party{Host: host, game: b.game}, err
}

// join starts a client's process, and waits until its first player is seated.
func (p *party) join(ctx context.Context, words string, more ...string) (*clitest.Process, error) {
	client, err := p.game.Start(ctx, slices.Concat([]string{"-join", p.Addr, "-headless", "-json", "-seed", "1"}, strings.Fields(words), more)...)
	if err != nil {
		return nil, err
	}
	p.clients = append(p.clients, client)
	_, err = client.Await("joined")
	return client, err
}

// end stops every process, and adds to *err if one had failed.
func (p *party) end(err *error) {
	for _, client := range slices.Backward(p.clients) {
		*err = errors.Join(*err, client.Stop())
	}
	*err = errors.Join(*err, p.Stop())
}

// starved stops a client, and returns the share of its frames that starved.
func starved(client *clitest.Process) (string, error) {
	if err := client.Stop(); err != nil {
		return "", err
	}
	totals, err := client.Totals()
	return percent(totals.Client.StarvedShare), err
}

func (b *bench) measure(ctx context.Context, l load) (c cost, err error) {
	p, err := b.host(ctx, l.host)
	if err != nil {
		return c, err
	}
	defer p.end(&err)
	if l.count > 0 {
		if _, err := p.join(ctx, l.players); err != nil {
			return c, err
		}
	}
	if err := errors.Join(p.AwaitPlayers(l.count), sleep(ctx, b.warmUp)); err != nil {
		return c, err
	}
	var further *clitest.Process
	if l.further != "" {
		l.count++
		if further, err = p.join(ctx, l.further); err != nil {
			return c, err
		}
	}
	if c, err = b.sample(ctx, p.Host, l.count); err == nil && further != nil {
		c.starved, err = starved(further)
	}
	return c, err
}

// sample watches a host for the bench's duration.
func (b *bench) sample(ctx context.Context, host *clitest.Host, players int) (cost, error) {
	// The scrapes lie outside the span whose CPU time counts.
	first, err1 := host.Metrics()
	before, err2 := usageOf(host.Pid)
	err3 := sleep(ctx, b.duration)
	after, err4 := usageOf(host.Pid)
	last, err5 := host.Metrics()
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return cost{}, err
	}
	if connected := int(last["hindsight_connections"]); connected != players {
		return cost{}, fmt.Errorf("%d of %d players were connected at the end", connected, players)
	}
	seconds := after.at.Sub(before.at).Seconds()
	grown := func(name string) float64 { return last["hindsight_"+name] - first["hindsight_"+name] }
	return cost{
		cpu:      (after.cpu - before.cpu).Seconds() / seconds,
		resident: after.resident,
		bytes:    grown("sent_bytes_total") / seconds / float64(max(players, 1)),
		ticks:    grown("ticks_total") / seconds / max(last["hindsight_rooms_running"], 1),
		tickTime: grown("tick_seconds_total") / max(grown("ticks_total"), 1),
	}, nil
}
