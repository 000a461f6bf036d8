package traverse

import (
	"errors"
	"net/url"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// reportLoad tells the hub of the pool's rooms if they have changed, or if always is set.
func (h *Host) reportLoad(hub *signal.Conn, always bool) {
	if h.config.Pool == nil {
		return
	}
	h.reporting.Lock() // or an older load could be sent after a newer
	defer h.reporting.Unlock()
	if load := h.config.Pool.Report(always); load != nil {
		hub.Send(signal.Message{Load: load})
	}
}

// grant answers the hub's request, if there is one, and reports whether a player follows.
func (g *guest) grant(hub *signal.Conn) bool {
	request, seats := g.start.Request, g.host.config.Pool
	var grant signal.Grant
	var why *wire.Refusal
	switch {
	case request == nil:
		return true
	case seats == nil:
		why = wire.Refuse(wire.CodeDenied, "the host is not in the pool")
	case request.Open != nil:
		grant.Room, why = seats.Open(*request.Open)
		// The hub should know the room before anyone has its code. In a rush of openings it
		// waits for the next regular report instead, since each one lists all rooms.
		g.host.earlyReports.Do(func() { g.host.reportLoad(hub, false) })
	default:
		g.placement, why = seats.Grant(*request)
	}
	if why != nil {
		g.send(signal.Message{Bye: why})
		return false
	}
	g.send(signal.Message{Grant: &grant})
	return request.Open == nil
}

// settle frees the seat that was reserved, if the player has not taken it.
func (g *guest) settle() {
	if g.placement != nil {
		g.placement.Settle()
	}
}

// query is what the player asks of the hub.
func (j *join) query() url.Values {
	if j.pool != nil {
		return j.pool.Wish().Query()
	}
	return url.Values{"code": {string(j.invitation.Code)}}
}

// placed takes the hub's word for which host of its pool is to answer.
func (j *join) placed(start *signal.Start) {
	if code, err := invite.ParseCode(string(start.Host)); j.pool != nil && err == nil {
		j.invitation.Code = code
		j.pool.Placed(code)
	}
}

// hubRefusal returns the error for a hub's refusal. Only another version, and what the pool
// says of seats and rooms, is final, as it would be from a host.
func (j *join) hubRefusal(why *wire.Refusal) error {
	if why.Code == wire.CodeVersion || j.pool != nil && (why.Code == wire.CodeFull || why.Code == wire.CodeNoRoom) {
		return why
	}
	return errors.New(why.Text)
}
