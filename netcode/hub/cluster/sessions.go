package cluster

import (
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"example.com/hindsight/netcode/hub/internal/broker"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// maxInbound bounds the sessions that other hubs have with this hub's hosts.
const maxInbound = 1 << 16

var (
	errHostLeft = wire.Refuse(signal.CodeUnknown, "the host has left, or is moving to another hub")
	errBusy     = wire.Refuse(wire.CodeBusy, "the host's hub is busy; try again in a moment")
)

// envelope carries a message of a session between the player's hub and the host's.
type envelope struct {
	From    string         `json:"from"`
	Session uint64         `json:"session"`        // as the player's hub counts
	Code    invite.Code    `json:"code,omitempty"` // with the Start
	Message signal.Message `json:"message"`
	Close   bool           `json:"close,omitempty"`
}

// sessions are those that cross between this hub and others.
type sessions struct {
	mu       sync.Mutex
	last     uint64
	outbound map[uint64]*outbound
	inbound  map[inboundID]*inbound
}

// outbound is a broker.Session of a player here with a host elsewhere.
type outbound struct {
	host  *remoteHost
	id    uint64
	reply func(signal.Message)
}

type inboundID struct {
	hub     string
	session uint64
}

// inbound is a session of a player elsewhere with a host here.
type inbound struct {
	broker.Session
	expiry *time.Timer // in case the other hub never closes it
}

func (h *remoteHost) Open(start signal.Start, reply func(signal.Message)) broker.Session {
	d, all := h.directory, &h.directory.sessions
	all.mu.Lock()
	all.last++
	s := &outbound{h, all.last, reply}
	if all.outbound == nil {
		all.outbound = map[uint64]*outbound{}
	}
	all.outbound[s.id] = s
	all.mu.Unlock()
	d.publish(subjectHub+h.hub+toHost, subjectHub+d.id+undelivered+strconv.FormatUint(s.id, 10),
		envelope{From: d.id, Session: s.id, Code: h.code, Message: signal.Message{Start: &start}})
	return s
}

func (s *outbound) Send(m signal.Message) { s.post(envelope{Message: m}) }

func (s *outbound) post(e envelope) {
	d := s.host.directory
	e.From, e.Session = d.id, s.id
	d.publish(subjectHub+s.host.hub+toHost, "", e)
}

func (s *outbound) Close() {
	s.host.directory.sessions.findOutbound(s.id, true)
	s.post(envelope{Close: true})
}

// findOutbound returns a session or nil, and forgets it if last is set.
func (all *sessions) findOutbound(id uint64, last bool) *outbound {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.outbound[id]
	if last {
		delete(all.outbound, id)
	}
	return s
}

// deliver takes what is addressed to this hub, in order and on one goroutine.
func (d *directory) deliver(m *nats.Msg) {
	kind := strings.TrimPrefix(m.Subject, subjectHub+d.id)
	if number, ok := strings.CutPrefix(kind, undelivered); ok {
		id, _ := strconv.ParseUint(number, 10, 64) // no session is 0
		if s := d.sessions.findOutbound(id, true); s != nil {
			d.removeIf(func(h *remoteHost) bool { return h.hub == s.host.hub })
			s.reply(signal.Message{Bye: errHostLeft})
		}
		return
	}
	var e envelope
	switch {
	case json.Unmarshal(m.Data, &e) != nil || !validID(e.From):
	case kind == toPlayer:
		if s := d.sessions.findOutbound(e.Session, e.Message.Bye != nil); s != nil {
			s.reply(e.Message)
		}
	case kind != toHost:
	case e.Message.Start != nil:
		d.openInbound(e)
	case e.Close:
		d.sessions.closeInbound(inboundID{e.From, e.Session})
	default:
		d.sessions.mu.Lock()
		s := d.sessions.inbound[inboundID{e.From, e.Session}]
		d.sessions.mu.Unlock()
		if s != nil {
			s.Send(e.Message)
		}
	}
}

func (d *directory) openInbound(e envelope) {
	all, id := &d.sessions, inboundID{e.From, e.Session}
	reply := func(m signal.Message) {
		d.publish(subjectHub+id.hub+toPlayer, "", envelope{From: d.id, Session: id.session, Message: m})
	}
	host := d.Local.Find(d.ctx, e.Code)
	all.mu.Lock()
	defer all.mu.Unlock()
	switch {
	case host == nil:
		reply(signal.Message{Bye: errHostLeft})
	case len(all.inbound) >= maxInbound:
		reply(signal.Message{Bye: errBusy})
	case all.inbound[id] == nil:
		if all.inbound == nil {
			all.inbound = map[inboundID]*inbound{}
		}
		all.inbound[id] = &inbound{host.Open(*e.Message.Start, reply), time.AfterFunc(signal.SessionLifetime, func() { all.closeInbound(id) })}
	}
}

func (all *sessions) closeInbound(id inboundID) {
	all.mu.Lock()
	s := all.inbound[id]
	delete(all.inbound, id)
	all.mu.Unlock()
	if s != nil {
		s.expiry.Stop()
		s.Close()
	}
}
