package room

import "example.com/hindsight/netcode/internal/wire"

// Owner hears what becomes of a room. Its methods are called within a tick, so they must
// not wait for anything.
type Owner interface {
	// Log records what a seat's player did, such as "joined".
	Log(what string, seat *Seat)
	Tell(Event)
}

// Event is one of the types below.
type Event interface{ isEvent() }

type (
	// Declined says that a newcomer was not let in after all, because the room was locked
	// or ended meanwhile. The connection is the owner's again.
	Declined struct {
		Seat *Seat
		Why  *wire.Refusal
	}
	// Released says that a seat is free, and that the rules have heard so.
	Released struct {
		Seat   *Seat
		Kicked *wire.Refusal // the reason, if its player was kicked
	}
	// Crashed says that the rules panicked.
	Crashed struct {
		Cause any
		Stack []byte
	}
	// Ended says that the room takes no more messages.
	Ended struct{ Why *wire.Refusal }
	// Finished follows Ended, once World.Close is over.
	Finished struct{}
)

func (Declined) isEvent() {}
func (Released) isEvent() {}
func (Crashed) isEvent()  {}
func (Ended) isEvent()    {}
func (Finished) isEvent() {}
