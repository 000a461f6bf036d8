package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/rtc"
	"example.com/hindsight/scenes"
)

// spreadOfLags is the links of a crowd on real lines: 10 to 150 ms each way, with 2% loss.
// Clients that ack at different times share fewer encodings than those on one link.
func spreadOfLags() (links []netcode.Link) {
	for lag := 10 * time.Millisecond; lag <= 150*time.Millisecond; lag += 20 * time.Millisecond {
		links = append(links, netcode.Link{Lag: lag, Loss: 0.02})
	}
	return links
}

// crowd is bots in this process, a group for each link.
type crowd []*clitest.Bots

// seatCrowd fills a host's rooms one after the other, so that each gets bots on all links.
// The crowd must be closed even after an error.
func seatCrowd(p *party, l load) (crowd, error) {
	links := l.links
	if links == nil {
		links = []netcode.Link{{}}
	}
	address := p.Addr
	if l.transport == webSocket || l.transport == webRTC {
		address = p.URL
	}
	var c crowd
	for i, link := range links {
		client := netcode.ClientOptions{Settings: netcode.Settings{Link: link}}
		if l.transport == webRTC {
			client.Extension = rtc.New(rtc.Options{})
		}
		c = append(c, clitest.NewBots(address, clitest.BotOptions{
			Scenes: scenes.All(), Seed: uint64(i + 1), Client: client,
		}))
	}
	seated := 0
	for room := range l.rooms {
		for ; seated < min((room+1)*l.each, l.bots()); seated++ {
			c[seated%len(c)].Add(1)
		}
		if err := p.AwaitPlayers(seated); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c crowd) close() {
	var closing sync.WaitGroup
	for _, group := range c {
		closing.Go(group.Close)
	}
	closing.Wait()
}

// seatAckers fills a host from a process of clients that decode nothing. It ends with the party.
func (b *bench) seatAckers(ctx context.Context, p *party, l load) error {
	args := []string{"-join", p.Addr, "-clients", fmt.Sprint(l.bots())}
	for _, link := range l.links {
		args = append(args, "-lag", link.Lag.String(), "-loss", fmt.Sprint(link.Loss))
	}
	ackers, err := b.ackers.Start(ctx, args...)
	if err != nil {
		return err
	}
	p.clients = append(p.clients, ackers)
	return p.AwaitPlayers(l.bots())
}
