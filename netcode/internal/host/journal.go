package host

import (
	"context"
	"log/slog"
	"maps"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/wire"
)

// journal is what a server tells its operator: counters, and a log whose rate
// strangers cannot raise.
type journal struct {
	logger *slog.Logger // nil for crashes alone
	clock  clock.Clock

	ticks, tickTime, packetsSent, packetsLost atomic.Int64

	mu                          sync.Mutex
	refusals                    map[string]int64
	players, strangers, crashes topic
}

// topic is one kind of log line, so that a flood of one kind cannot hide another.
type topic struct {
	allowance clock.Allowance
	unlogged  int
}

func newJournal(logger *slog.Logger, c clock.Clock) *journal {
	return &journal{
		logger: logger, clock: c, refusals: map[string]int64{},
		players:   topic{allowance: clock.Allowance{Burst: 200, Every: 2 * time.Second}},
		strangers: topic{allowance: clock.Allowance{Burst: 20, Every: 10 * time.Second}},
		crashes:   topic{allowance: clock.Allowance{Burst: 5, Every: time.Minute}},
	}
}

func (j *journal) log(logger *slog.Logger, t *topic, level slog.Level, message string, args ...any) {
	if logger == nil {
		return
	}
	j.mu.Lock()
	if !t.allowance.Take(j.clock.Now()) {
		t.unlogged++
		j.mu.Unlock()
		return
	}
	if t.unlogged > 0 {
		args = append(args, "unlogged", t.unlogged)
	}
	t.unlogged = 0
	j.mu.Unlock()
	logger.Log(context.Background(), level, message, args...)
}

func (j *journal) player(what string, seat *Seat) {
	args := []any{"room", seat.room.Name(), "player", seat.ID, "name", seat.Name}
	if seat.peer != nil && seat.peer.origin.Addr.IsValid() {
		args = append(args, "from", seat.peer.origin.Addr)
	}
	j.log(j.logger, &j.players, slog.LevelInfo, what, args...)
}

func (j *journal) refused(from netip.Addr, why *wire.Refusal) {
	j.mu.Lock()
	j.refusals[string(why.Code)]++
	j.mu.Unlock()
	j.log(j.logger, &j.strangers, slog.LevelWarn, "refused", "from", from, "code", why.Code, "reason", why.Text)
}

func (j *journal) crashed(room string, cause any, stack []byte) {
	logger := j.logger
	if logger == nil {
		logger = slog.Default()
	}
	j.log(logger, &j.crashes, slog.LevelError, "room crashed", "room", room, "panic", cause, "stack", string(stack))
}

// Totals is netcode.ServerStats, without the bytes that transports count.
type Totals struct {
	Rooms                           []RoomState
	Connections                     int
	Ticks, PacketsSent, PacketsLost int64
	TickTime                        time.Duration
	Refusals                        map[string]int64
}

// RoomState is netcode.RoomStats.
type RoomState struct {
	Name                string
	Players, MaxPlayers int
	Running             bool
	Overdue             time.Duration
}

// Totals returns the server's figures.
func (l *Lobby) Totals() Totals {
	j := l.journal
	t := Totals{
		Ticks: j.ticks.Load(), TickTime: time.Duration(j.tickTime.Load()),
		PacketsSent: j.packetsSent.Load(), PacketsLost: j.packetsLost.Load(),
	}
	j.mu.Lock()
	t.Refusals = maps.Clone(j.refusals)
	j.mu.Unlock()

	l.mu.Lock()
	defer l.mu.Unlock()
	t.Connections = len(l.peers)
	for index, room := range l.rooms {
		state := RoomState{Name: roomName(index), MaxPlayers: l.MaxPlayers}
		if room != nil {
			state.Players, state.Running = room.taken, true
			state.Overdue = max(l.Clock.Now()-room.due, 0)
		}
		t.Rooms = append(t.Rooms, state)
	}
	return t
}

// Players is the number of seats taken in all rooms.
func (l *Lobby) Players() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.tokens)
}
