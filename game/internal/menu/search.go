package menu

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/game/internal/task"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// searchTime is how long hosts have to answer. On a LAN they take milliseconds.
const searchTime = time.Second

// entry is a line in the list of hosts.
type entry struct {
	address, remark string
	locked          bool // it needs a password
}

// search looks for hosts on the LAN. It sends nothing until it is started.
type search struct {
	work   task.Queue
	status string
	found  []entry
}

func (s *search) start(onText func(string)) {
	if s.work.Busy() {
		return
	}
	s.status = "Looking…"
	s.work.Add(func() func() {
		ctx, cancel := context.WithTimeout(context.Background(), searchTime)
		defer cancel()
		hosts, err := netcode.Search(ctx, scene.Game(), netcode.DefaultPort)
		return func() {
			s.status, s.found = describe(hosts, err)
			for _, e := range s.found {
				onText(e.remark)
			}
		}
	})
}

// entries returns what the last search found, for the caller to add to.
func (s *search) entries() []entry {
	s.work.Poll()
	return slices.Clip(s.found)
}

func remark(about string, players, seats int, ping time.Duration, locked bool) string {
	text := fmt.Sprintf("%s · %d/%d · %d ms", about, players, seats, ping.Milliseconds())
	if locked {
		text += " · locked"
	}
	return text
}

// describe puts the outcome of a search into words, with the nearest host first.
func describe(hosts []netcode.Host, err error) (status string, found []entry) {
	slices.SortFunc(hosts, func(a, b netcode.Host) int { return cmp.Compare(a.Ping, b.Ping) })
	for _, h := range hosts {
		found = append(found, entry{h.Addr.String(), remark(h.About, h.Players, h.MaxPlayers, h.Ping, h.Password), h.Password})
	}
	switch {
	case len(found) == 1:
		return "1 game on this network", found
	case len(found) > 1:
		return fmt.Sprintf("%d games on this network", len(found)), found
	case err != nil:
		return "Cannot search: " + err.Error(), nil
	}
	return "No game answered on this network", nil
}
