package room

import (
	"time"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// supplyEvery is the least time between two checkpoints for the heir. With their journey it
	// bounds the play that a crash loses.
	supplyEvery = time.Second
	// pieceBytes is the most of a checkpoint that an event may have to wait behind.
	pieceBytes = 3 << 10
	// leaveWithin is how long a room that has stopped waits for its heir to take the last checkpoint.
	leaveWithin = 3 * time.Second
)

// HandedOver ends a room whose game goes on at its heir.
var HandedOver = wire.Refuse(wire.CodeHandover, "the host left, and the game has moved to another player")

// supply is the checkpoints that one connection of the heir is sent, each as a delta from the last.
type supply struct {
	restarts int
	base     *checkpoint.Checkpoint // the last one, or nil
	takenAt  time.Duration
	encoding bool
	unsent   []byte
	final    func() *checkpoint.Checkpoint // that waits for its turn
}

// supplyHeir queues a piece once the last has left, so checkpoints keep to the messages' share of the path.
func (r *Room) supplyHeir(now time.Duration) {
	switch h := r.succession.heir; {
	case h.encoding || h.seat.Waits(stream.PieceKey):
	case len(h.unsent) > 0:
		r.sendPiece(h)
	case h.base != nil && !h.announced:
		h.announced = true
		r.tellAll(h)
	case h.base == nil || now-h.takenAt >= supplyEvery:
		h.takenAt = now
		r.encode(h, r.bequest(h, false))
	}
}

func (r *Room) sendPiece(h *heir) {
	n := min(len(h.unsent), pieceBytes)
	h.seat.Send(r.source.Piece(h.unsent[:n], n == len(h.unsent)))
	h.unsent = h.unsent[n:]
}

// encode does so off the room's goroutine.
func (r *Room) encode(h *heir, complete func() *checkpoint.Checkpoint) {
	h.encoding = true
	base, restarts := h.base, h.restarts
	r.game.Clock.At(r.game.Clock.Now(), func() {
		c := complete()
		encoded, err := checkpoint.Encode(c, base, checkpoint.MaxBequest)
		r.order(func() {
			switch {
			case r.succession.heir != h || h.restarts != restarts:
			case err == nil:
				h.base, h.unsent, h.encoding = c, encoded, false
			case !r.succession.leaving:
				r.owner.Log("cannot be the heir: "+err.Error(), h.seat)
				r.rejectHeir()
			}
		})
	})
}

// HandOver stops the room for its heir to go on, and reports whether there is one who is connected.
func (r *Room) HandOver() bool {
	s := &r.succession
	if s.leaving || r.Heir() == nil {
		return s.leaving
	}
	s.heir.final = r.bequest(s.heir, true)
	s.leaving, s.until = true, r.game.Clock.Now()+leaveWithin
	for _, seat := range r.seats {
		if !seat.Away() {
			if seat.stream.Flush(); seat != s.heir.seat {
				seat.conn.End(HandedOver)
			}
		}
	}
	return true
}

// finishHandover is a tick of a room that has stopped. The room ends when its heir hangs up.
func (r *Room) finishHandover(now time.Duration) {
	h := r.succession.heir
	for h.seat.stream.Flush(); len(h.unsent) > 0 && !h.seat.Waits(stream.PieceKey); h.seat.stream.Flush() {
		r.sendPiece(h)
	}
	if len(h.unsent) == 0 && !h.encoding && h.final != nil {
		r.encode(h, h.final)
		h.final = nil
	}
	if r.batch.Flush(); now >= r.succession.until {
		r.End(HandedOver)
	}
}
