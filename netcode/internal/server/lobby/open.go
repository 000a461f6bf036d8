package lobby

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// A generated name has codeLength of codeLetters, which leave out what is easily misread
// and the vowels that would spell words. That makes 2.8e11 codes: too many to guess.
const (
	codeLetters = "23456789BCDFGHJKMNPQRSTVWXZ"
	codeLength  = 8
)

// ErrRoomExists is netcode.ErrRoomExists.
var ErrRoomExists = errors.New("a room of that name is open already")

// Open starts a room, and returns its name. With no name in options it makes up a code.
func (l *Lobby) Open(options room.Options) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	return l.open(&instance{lobby: l, Options: options})
}

// OpenFor opens a private room for a stranger, unless the host has limit of those already.
func (l *Lobby) OpenFor(by link.Opener, limit int) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	if why := l.checkPassword(link.Origin{Addr: by.Addr, Proxy: by.Proxy}, by.Password); why != nil {
		l.countRefusal(by.Addr, why)
		return "", why
	}
	prefix := link.PrefixOf(by.Addr)
	for _, in := range l.byOpener[prefix] {
		if by.Key != "" && in.opener.Key == by.Key {
			return in.Name, nil
		}
	}
	limit = min(limit, l.MaxOpenedRooms)
	switch {
	case l.privateRooms >= limit:
		return "", wire.Refuse(wire.CodeBusy, "all %d private rooms of this host are in use; try again later", limit)
	case !by.MayOpen(len(l.byOpener[prefix]), limit):
		return "", link.ErrTooManyRooms
	}
	return l.open(&instance{lobby: l, opener: Opener{prefix, by.Key}, Options: room.Options{Private: true, MaxPlayers: l.MaxPlayers}})
}

func (l *Lobby) open(in *instance) (string, error) {
	switch why := l.closing.Load(); {
	case why != nil:
		return "", why
	case l.rooms[roomKey(in.Name)] != nil:
		return "", fmt.Errorf("%w: %q", ErrRoomExists, in.Name)
	case len(l.ordered)-l.Rooms >= l.MaxOpenedRooms:
		return "", wire.Refuse(wire.CodeBusy, "the host has all the rooms that it takes (%d); try again later", l.MaxOpenedRooms)
	}
	for in.Name == "" || l.rooms[roomKey(in.Name)] != nil {
		in.Name = newCode()
	}
	l.list(in)
	l.start(in)
	return in.Name, nil
}

func newCode() string {
	code := make([]byte, codeLength)
	for i := range code {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(codeLetters)))) // that reader never fails
		code[i] = codeLetters[n.Int64()]
	}
	return string(code)
}
