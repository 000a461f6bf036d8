package session

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"sync"

	"example.com/hindsight/netcode"
)

// maxRoomsPerAddress bounds the open private rooms that one address has asked for. On a
// host with few, the bound is half of them.
const maxRoomsPerAddress = 4

var (
	errNoPrivateRooms = errors.New("this host opens no private rooms; it needs -private-rooms for that")
	errTooManyRooms   = errors.New("your address has opened all the private rooms that it may; an empty one closes within 2 minutes")
)

// privateRooms remembers who opened each private room.
type privateRooms struct {
	mu      sync.Mutex
	openers map[string]netip.Prefix // by code; loopback is left out
}

// openPrivateRoom opens a room for the player at an address, and returns its code.
func (s *Server) openPrivateRoom(from netip.Addr) (code string, err error) {
	most := s.options.PrivateRooms
	if most == 0 {
		return "", errNoPrivateRooms
	}
	p, prefix := &s.private, prefixOf(from)
	p.mu.Lock()
	defer p.mu.Unlock()

	open, own := map[string]netip.Prefix{}, 0
	for _, room := range s.Stats().Rooms {
		if opener, ok := p.openers[room.Name]; ok {
			open[room.Name] = opener
		}
	}
	p.openers = open
	for opener := range maps.Values(open) {
		if opener == prefix {
			own++
		}
	}
	if own >= min(maxRoomsPerAddress, (most+1)/2) {
		return "", errTooManyRooms
	}

	code, err = s.game.OpenRoom(netcode.RoomOptions{Private: true})
	switch {
	case errors.Is(err, netcode.ErrBusy):
		return "", fmt.Errorf("all %d private rooms of this host are in use; try again later", most)
	case err == nil && !from.IsLoopback():
		p.openers[code] = prefix
	}
	return code, err
}
