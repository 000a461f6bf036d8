package menu

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"example.com/hindsight/game/internal/task"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// searchTime is how long hosts have to answer. On a LAN they take milliseconds.
const searchTime = time.Second

// refreshAfter is the pause before a list that is on show is fetched again.
const refreshAfter = 2 * time.Second

// entry is a line in the list of hosts.
type entry struct {
	address, name, remark string
	locked                bool // it needs a password
}

// label is what the list shows: the game's name, or else the address, or of an invitation its code.
func (e entry) label() string {
	if code := path.Base(e.address); bareCode.MatchString(code) {
		return cmp.Or(e.name, code)
	}
	return cmp.Or(e.name, e.address)
}

// search keeps a list of hosts fresh while it is on show. It sends nothing until it is started.
type search struct {
	work   task.Queue
	look   func() (status string, found []entry) // blocks; nil until started
	looked time.Time
	status string
	found  []entry
	onText func(string)
}

func (s *search) start(status string, look func() (string, []entry)) {
	s.status, s.look = status, look
	s.refresh()
}

func (s *search) refresh() {
	look := s.look
	s.work.Add(func() func() {
		status, found := look()
		return func() {
			// Hosts keep their rows, so that none moves away from under the pointer.
			row := func(e entry) uint {
				return uint(slices.IndexFunc(s.found, func(old entry) bool { return old.address == e.address })) // new ones last
			}
			slices.SortStableFunc(found, func(a, b entry) int { return cmp.Compare(row(a), row(b)) })
			s.status, s.found, s.looked = status, found, time.Now()
			for _, e := range found {
				s.onText(e.name)
			}
		}
	})
}

func lookOnLAN() (status string, found []entry) {
	ctx, cancel := context.WithTimeout(context.Background(), searchTime)
	defer cancel()
	return describe(netcode.Search(ctx, scene.Game(), netcode.DefaultPort))
}

// entries returns what the last search found, for the caller to add to.
func (s *search) entries() []entry {
	if s.work.Poll(); s.look != nil && !s.work.Busy() && time.Since(s.looked) > refreshAfter {
		s.refresh()
	}
	return slices.Clip(s.found)
}

func remark(players, seats int, ping time.Duration, locked bool) string {
	text := fmt.Sprintf("%d/%d · %d ms", players, seats, ping.Milliseconds())
	if locked {
		text += " · locked"
	}
	return text
}

// describe puts the outcome of a search into words, with the nearest host first.
func describe(hosts []netcode.Host, err error) (status string, found []entry) {
	slices.SortFunc(hosts, func(a, b netcode.Host) int { return cmp.Compare(a.Ping, b.Ping) })
	for _, h := range hosts {
		found = append(found, entry{h.Addr.String(), h.About, remark(h.Players, h.MaxPlayers, h.Ping, h.Password), h.Password})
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
