package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/hindsight/game/cli/clitest"
)

// party is a dedicated host and its clients' processes.
type party struct {
	*clitest.Host
	game    clitest.Game
	clients []*clitest.Process
}

// host starts a party. Its flags are words, and then any that may hold spaces.
func host(ctx context.Context, game clitest.Game, words string, more ...string) (*party, error) {
	host, err := game.Host(ctx, slices.Concat(strings.Fields("-headless -seed 1 "+words), more)...)
	return &party{Host: host, game: game}, err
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
