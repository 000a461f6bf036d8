package room

import (
	"errors"
	"time"

	"example.com/hindsight/netcode/internal/schema"
	"example.com/hindsight/netcode/internal/wire"
)

func (r *Room) readMail(now time.Duration) {
	r.mailbox.swap(&r.mail)
	r.End(r.mailbox.stopped()) // before the messages, which tell of connections that the stop has ended
	for r.mail.unread() {
		r.deliver(r.mail.next(), now)
	}
}

// deliver deals with one message. A room that is ending only runs tasks and declines arrivals.
func (r *Room) deliver(msg message, now time.Duration) {
	switch {
	case msg.kind == taskMessage:
		if r.ending == nil || r.ending.Code != wire.CodeCrashed {
			msg.task()
		}
	case msg.kind == arrivedMessage:
		r.arrive(msg.from, now)
	case r.ending != nil || msg.from.Seat.conn != msg.from || msg.from.Seat.gone:
	case r.succession.leaving: // what is not counted here, the client sends to the heir
		if msg.kind == endedMessage && msg.from.Seat == r.succession.heir.seat {
			r.End(HandedOver)
		}
	case msg.kind == standingMessage:
		r.readStanding(msg.from.Seat, msg.standing)
	case msg.kind == packetMessage:
		r.readPacket(msg.from.Seat, r.mail.bytes[msg.start:msg.end], msg.at)
	case msg.kind == commandMessage:
		r.readCommand(msg.from.Seat, msg.command)
	case msg.kind == ackMessage:
		msg.from.Seat.sender.Ack(msg.ack.Position, msg.ack.Missed)
	case msg.kind == endedMessage:
		r.disconnect(msg.from.Seat, msg.why, now)
	}
}

func (r *Room) readPacket(seat *Seat, b []byte, at time.Duration) {
	if r.packet.Parse(b, seat.inputs.width) != nil {
		return
	}
	seat.hasToken = true
	var seen time.Duration
	if rows := r.packet.Inputs; len(rows) > 0 {
		seen = r.onClock(r.widenRenderTime(rows[len(rows)-seat.inputs.width+wire.InputSeen]))
	}
	if advanced, lost := seat.stream.Ack(&r.packet, seen, at); advanced {
		seat.ackedAt = at
		r.counters.PacketsLost.Add(lost)
	}
	seat.inputs.receive(&r.packet)
}

func (r *Room) readCommand(seat *Seat, command *wire.Payload) {
	seat.Behind, seat.renderTime = command.Epoch != r.epoch, r.widenRenderTime(int32(command.Seen))
	seat.hasToken = true
	request := Request{r, seat, seat.sender.CountCommand()}
	// A later client may know commands that this host does not.
	if err := r.world.Command(seat, *command, request); err != nil && !errors.Is(err, schema.ErrUnknownType) {
		seat.gone = true
		seat.conn.End(wire.Refuse(wire.CodeProtocol, "%v", err))
	}
	seat.Behind = false
}

func (r *Room) applyInput(seat *Seat) {
	seat.inputs.idling.enable(r.game.Idle && !r.simulates)
	for row := seat.inputs.repay(); row != nil; row = seat.inputs.repay() {
		r.giveInput(seat, row, true, true)
	}
	row, fresh, move := seat.inputs.next()
	r.giveInput(seat, row, fresh, move)
}

func (r *Room) giveInput(seat *Seat, row []int32, fresh, move bool) {
	if uint8(row[wire.InputEpoch]) != r.epoch {
		clear(row[wire.InputFields:])
	}
	seat.renderTime = r.widenRenderTime(row[wire.InputSeen])
	r.world.Input(seat, row[wire.InputFields:], fresh, move)
}

// widenRenderTime returns the server time nearest to now with those low 32 bits of ms.
func (r *Room) widenRenderTime(low int32) time.Duration {
	now := r.Time().Milliseconds()
	return time.Duration(now+int64(low-int32(now))) * time.Millisecond
}
