package lobby

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxQueuedLines bounds the lines that wait for a slow logger. It holds a full burst of
	// every topic. Further lines are dropped and counted.
	maxQueuedLines = 256
	// flushPatience is how long Close waits for a slow logger.
	flushPatience = 500 * time.Millisecond
)

// log passes lines to the operator's logger, from a goroutine of its own so that nobody waits
// for it, and at a rate that strangers cannot raise.
type log struct {
	logger  *slog.Logger // nil for crashes alone, to the default logger
	clock   clock.Clock
	dropped atomic.Int64

	mu                          sync.Mutex
	players, strangers, crashes topic
	queue                       []slog.Record
	writing                     chan struct{} // closed when the queue has run empty; nil then
}

// topic is one kind of log line, so that a flood of one kind cannot hide another.
type topic struct {
	allowance clock.Allowance
	unlogged  int // lines dropped since the last one
}

func newLog(logger *slog.Logger, c clock.Clock) *log {
	return &log{
		logger: logger, clock: c,
		players:   topic{allowance: clock.Allowance{Burst: 200, Every: 2 * time.Second}},
		strangers: topic{allowance: clock.Allowance{Burst: 20, Every: 10 * time.Second}},
		crashes:   topic{allowance: clock.Allowance{Burst: 5, Every: time.Minute}},
	}
}

func (g *log) player(what, roomName string, seat *room.Seat) {
	args := []any{"room", roomName, "player", seat.ID, "name", seat.Name}
	if seat.Spectator {
		args = append(args, "spectator", true)
	}
	if from := seat.Addr(); from.IsValid() {
		args = append(args, "from", from)
	}
	g.add(&g.players, slog.LevelInfo, what, args...)
}

// discreetReasons stand in for the texts that may quote join data, or a private room's code.
var discreetReasons = map[wire.Code]string{
	wire.CodeDenied: "the admission hook said no",
	wire.CodeFull:   "no place is free",
	wire.CodeLocked: "the room is locked",
	wire.CodeNoRoom: "there is no such room",
}

func (g *log) refused(from netip.Addr, why *wire.Refusal) {
	reason := cmp.Or(discreetReasons[why.Code], why.Text)
	g.add(&g.strangers, slog.LevelWarn, "refused", "from", from, "code", why.Code, "reason", reason)
}

func (g *log) crashed(what string, cause any, stack []byte, args ...any) {
	g.add(&g.crashes, slog.LevelError, what, append(args, "panic", fmt.Sprint(cause), "stack", string(stack))...)
}

// add queues a line. Its args must not change afterwards.
func (g *log) add(t *topic, level slog.Level, message string, args ...any) {
	if g.logger == nil && t != &g.crashes {
		return
	}
	line := slog.NewRecord(time.Now(), level, message, 0)
	line.Add(args...)

	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.queue) >= maxQueuedLines || !t.allowance.Take(g.clock.Now()) {
		t.unlogged++
		g.dropped.Add(1)
		return
	}
	if t.unlogged > 0 {
		line.Add("unlogged", t.unlogged)
		t.unlogged = 0
	}
	g.queue = append(g.queue, line)
	if g.writing == nil {
		g.writing = make(chan struct{})
		g.clock.At(g.clock.Now(), g.write)
	}
}

// write empties the queue.
func (g *log) write() {
	logger := g.logger
	if logger == nil {
		logger = slog.Default()
	}
	ctx := context.Background()
	for line, ok := g.take(); ok; line, ok = g.take() {
		if logger.Enabled(ctx, line.Level) && logger.Handler().Handle(ctx, line) != nil {
			g.dropped.Add(1)
		}
	}
}

func (g *log) take() (line slog.Record, ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.queue) > 0 {
		line, g.queue = g.queue[0], g.queue[1:]
		return line, true
	}
	if g.writing != nil {
		close(g.writing)
	}
	g.queue, g.writing = nil, nil
	return line, false
}

// flush gives the lines that are queued a moment to be written.
func (g *log) flush() {
	if clock.Simulated(g.clock) {
		g.write()
	}
	g.mu.Lock()
	writing := g.writing
	g.mu.Unlock()
	if writing != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushPatience)
		defer cancel()
		clock.Wait(ctx, g.clock, writing)
	}
}
