package clitest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"example.com/hindsight/debug/poll"
)

// Host is a process that hosts on a free loopback port.
type Host struct {
	*Process
	Addr string // as it printed it, for -join
	URL  string // of its page
	// Client makes its requests. It keeps no connection, which would count among
	// the host's descriptors.
	Client *http.Client
}

// Host starts a process with -host and args, and waits until it listens.
func (g Game) Host(ctx context.Context, args ...string) (*Host, error) {
	p, err := g.Start(ctx, append([]string{"-host", "-listen", "127.0.0.1:0"}, args...)...)
	if err != nil {
		return nil, err
	}
	match, err := p.Await(`game -join (\S+) .* (http\S+)\n`)
	if err != nil {
		return nil, errors.Join(err, p.Kill())
	}
	return &Host{p, match[1], match[2], &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}}, nil
}

// Get returns the body of a route, such as "status".
func (h *Host) Get(route string) (string, error) {
	response, err := h.Client.Get(h.URL + route)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("/%s: %s", route, response.Status)
	}
	return string(body), errors.Join(err, response.Body.Close())
}

// Players returns the number of players in each room.
func (h *Host) Players() ([]int, error) {
	body, err := h.Get("status")
	if err != nil {
		return nil, err
	}
	var status struct{ Rooms []struct{ Players int } }
	err = json.Unmarshal([]byte(body), &status)
	var players []int
	for _, room := range status.Rooms {
		players = append(players, room.Players)
	}
	return players, err
}

// AwaitPlayers waits until the rooms hold n players in all.
func (h *Host) AwaitPlayers(n int) error {
	var sum int
	var err error
	if poll.Within(patience, func() bool {
		var rooms []int
		rooms, err = h.Players()
		sum = 0
		for _, players := range rooms {
			sum += players
		}
		return err != nil || sum == n
	}) {
		return err
	}
	return fmt.Errorf("the host has %d players, not %d:\n%s", sum, n, h.lastWords())
}

// Metrics returns each series of /metrics, by its name and labels.
func (h *Host) Metrics() (map[string]float64, error) {
	body, err := h.Get("metrics")
	metrics := map[string]float64{}
	for line := range strings.Lines(body) {
		if words := strings.Fields(line); len(words) == 2 && words[0] != "#" {
			metrics[words[0]], _ = strconv.ParseFloat(words[1], 64)
		}
	}
	return metrics, err
}
