package lobby

import (
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

// An heir's lobby stands by: it has no room, and takes no newcomer. A client that has lost the host
// knocks here, and waits. Each such connection is a vote that it is the host who has gone, and not the
// heir who is cut off. With a majority the heir takes over, so two sides of a partition never both do.

// knockFor is how long a connection waits before its client has to knock again.
const knockFor = 10 * time.Second

var standingBy = wire.Refuse(wire.CodeStandby, "this machine stands by for a game that another is hosting")

// Expect gives the tickets of those who may vote. See checkpoint.Bequest.
func (l *Lobby) Expect(voters []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.voters = voters
}

func (l *Lobby) hold(c *connection, joinData string) *wire.Refusal {
	if c.hello.Ticket == "" {
		return standingBy
	}
	c.state, c.deadline, c.joinData = knocking, l.Clock.Now()+knockFor, joinData
	return nil
}

// HasMajority reports whether more than half of the machines are knocking, the host's being one of them.
func (l *Lobby) HasMajority() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	votes := map[string]bool{}
	for c := range l.connections {
		if c.state == knocking && slices.Contains(l.voters, c.hello.Ticket) {
			votes[c.hello.Ticket] = true
		}
	}
	return 2*len(votes) > len(l.voters)+1
}

// TakeOver starts the first room from a checkpoint, and lets in those who are knocking.
func (l *Lobby) TakeOver(from *checkpoint.Checkpoint) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	if !l.Standby || l.closing.Load() != nil {
		return
	}
	l.Standby, l.inherited, l.ordered[0].Restore = false, true, from
	l.start(l.ordered[0])
	var waiting []*connection
	for c := range l.connections {
		if c.state == knocking {
			waiting = append(waiting, c)
		}
	}
	slices.SortFunc(waiting, func(a, b *connection) int { return int(a.opened - b.opened) })
	for _, c := range waiting {
		c.endIf(l.enter(c, c.joinData))
		c.joinData = ""
	}
}

// StandsBy reports whether the lobby is an heir's that has not taken over.
func (l *Lobby) StandsBy() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Standby
}

// answerHost tells a host whether this heir has taken over.
func (l *Lobby) answerHost() *wire.Refusal {
	if l.inherited {
		return room.HandedOver
	}
	return standingBy
}

// Moved returns a channel that closes once the first room's game has gone on at its heir.
func (l *Lobby) Moved() <-chan struct{} { return l.moved }
