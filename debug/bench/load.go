package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/netcode"
)

// bigScene is the one scene of the program in bigworld.
const bigScene = "big"

type transport string

const (
	udp       transport = ""
	webSocket transport = "WebSocket"
	webRTC    transport = "WebRTC"
)

// load is a host and the bots that play on it.
type load struct {
	scene       string
	rate        int // snapshots a second
	entities    int // 0 for the scene's own number
	rooms, each int
	links       []netcode.Link // shared out among each room's bots; nil for a perfect one
	transport   transport
	// ackers puts clients that decode nothing in the place of bots.
	ackers bool
	// further, unless empty, is the flags of a client in a process of its own, whose
	// frames are counted. It takes the last seat, in place of a bot.
	further string
	// peer says that Colyseus can do the same work.
	peer bool
}

func (l load) name() string {
	words := []string{fmt.Sprintf("`%s` at %d Hz", l.scene, l.rate), fmt.Sprintf("%d × %d", l.rooms, l.each)}
	if l.entities > 0 {
		words = append(words, fmt.Sprintf("%d entities", l.entities))
	}
	if len(l.links) > 1 {
		words = append(words, "spread")
	}
	if l.transport != udp {
		words = append(words, string(l.transport))
	}
	if l.ackers {
		words = append(words, "ackers")
	}
	return strings.Join(words, ", ")
}

// bots is the number of seats that the crowd takes.
func (l load) bots() int {
	if l.further != "" {
		return l.rooms*l.each - 1
	}
	return l.rooms * l.each
}

func (l load) hostFlags() string {
	flags := fmt.Sprintf("-scene %s -rate %d -rooms %d -max-players %d", l.scene, l.rate, l.rooms, max(l.each, 1))
	if l.entities > 0 {
		flags += fmt.Sprintf(" -entities %d", l.entities)
	}
	return flags
}

// cost is what a load took of the host.
type cost struct {
	cpu      float64 // share of one core
	resident float64 // bytes, at the end
	bytes    float64 // a second, to each client
	bytesIn  float64 // a second, from each client
	ticks    float64 // a second, in each room
	tickTime float64 // seconds, each
	late     string  // a bound on how late 99% of ticks began; empty if the host does not say
	starved  string  // share of the further client's frames
}

// each measures the loads that were chosen, with this checkout's host.
func (b *bench) each(ctx context.Context, loads []load, report func(load, cost) error) error {
	for _, l := range loads {
		if !b.rows.MatchString(l.name()) {
			continue
		}
		game := b.game
		if l.scene == bigScene {
			game = b.bigWorld
		}
		c, err := b.measure(ctx, game, l)
		if err == nil {
			err = report(l, c)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", l.name(), err)
		}
	}
	return nil
}

func (b *bench) measure(ctx context.Context, game clitest.Game, l load) (c cost, err error) {
	p, err := host(ctx, game, l.hostFlags())
	if err != nil {
		return c, err
	}
	defer p.end(&err)
	if l.ackers {
		err = b.seatAckers(ctx, p, l)
	} else {
		var bots crowd
		bots, err = seatCrowd(p, l)
		defer bots.close()
	}
	if err != nil {
		return c, err
	}
	if err := sleep(ctx, b.warmUp); err != nil {
		return c, err
	}
	var further *clitest.Process
	if l.further != "" {
		if further, err = p.join(ctx, l.further); err != nil {
			return c, err
		}
	}
	if c, err = b.sample(ctx, p.Host, l.rooms*l.each); err == nil && further != nil {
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
	c := cost{
		cpu:      (after.cpu - before.cpu).Seconds() / seconds,
		resident: after.resident,
		bytes:    grown("sent_bytes_total") / seconds / float64(max(players, 1)),
		bytesIn:  grown("received_bytes_total") / seconds / float64(max(players, 1)),
		ticks:    grown("ticks_total") / seconds / max(last["hindsight_rooms_running"], 1),
		tickTime: grown("tick_seconds_total") / max(grown("ticks_total"), 1),
	}
	for bound := 1; ; bound *= 2 {
		series := fmt.Sprintf(`late_ticks_total{over_ms="%d"}`, bound)
		if _, counted := last["hindsight_"+series]; !counted || players == 0 {
			return c, nil
		}
		if grown(series) <= grown("ticks_total")/100 {
			c.late = fmt.Sprintf("under %d ms", bound)
			return c, nil
		}
		c.late = fmt.Sprintf("over %d ms", bound)
	}
}
