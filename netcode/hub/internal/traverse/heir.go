package traverse

import (
	"crypto/ed25519"
	"encoding/json"
	"sync"
	"time"

	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
)

// maxDeeds keeps an answer within a message. After so many handovers the next heir has only its own code.
const maxDeeds = 12

// will is a host's part in handovers. The code that friends hold passes from heir to heir.
type will struct {
	mu        sync.Mutex
	hub       *signal.Conn // the latest connection that has registered, or nil
	heir      []byte
	revoked   bool  // an heir has been named, and is no longer
	inherited *Host // the registration of the code that this host has taken over, or nil

	reporting sync.Mutex
}

func (h *Host) report(invitation string, err error) {
	h.will.reporting.Lock()
	defer h.will.reporting.Unlock()
	h.config.Report(invitation, err)
}

// Bequest implements transport.Service.
func (h *Host) Bequest() transport.Bequest { return h }

// declareWill tells a connection that has just registered of the heir.
func (h *Host) declareWill(hub *signal.Conn) {
	h.will.mu.Lock()
	defer h.will.mu.Unlock()
	if h.will.hub = hub; h.will.heir != nil {
		hub.Send(signal.Message{Heir: &signal.Heir{Key: h.will.heir}})
	}
}

// finishWill gives the last word on the heir time to leave, before the connection is cut.
func (h *Host) finishWill() {
	h.will.mu.Lock()
	named, inherited := h.will.heir != nil || h.will.revoked, h.will.inherited
	h.will.mu.Unlock()
	if inherited != nil {
		inherited.Close()
	} else if named {
		time.Sleep(link.Linger / 5)
	}
}

// Hub implements transport.Bequest.
func (h *Host) Hub() string {
	if invitation, _ := h.Standing(); invitation == "" {
		return ""
	}
	return h.invitation.Hub
}

// Standing implements transport.Bequest.
func (h *Host) Standing() (invitation string, key []byte) {
	h.will.mu.Lock()
	defer h.will.mu.Unlock()
	if h.will.hub == nil {
		return "", nil
	}
	return h.invitation.String(), h.key.Public().(ed25519.PublicKey)
}

// Bequeath implements transport.Bequest.
func (h *Host) Bequeath(key []byte) (deed []byte) {
	w := &h.will
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.inherited != nil:
		return w.inherited.Bequeath(key)
	case len(key) != ed25519.PublicKeySize || len(h.deeds) == maxDeeds:
		key = nil
	default: // an heir is appointed only after Hub has answered, so the key is there
		deed, _ = json.Marshal(append(h.deeds[:len(h.deeds):len(h.deeds)], signal.Sign(h.key, signal.ForHeir, key))) // bytes cannot fail
	}
	if w.heir, w.revoked = key, w.revoked || w.heir != nil; w.hub != nil {
		w.hub.Send(signal.Message{Heir: &signal.Heir{Key: key}})
	}
	return deed
}

// Inherit implements transport.Bequest. While the old code works, it is the invitation that is reported.
func (h *Host) Inherit(deed []byte) {
	own, _ := h.Standing()
	config := h.config
	config.Report = func(invitation string, err error) {
		if err != nil {
			invitation = own
		}
		h.report(invitation, nil)
	}
	next := newHost(h.ctx, config)
	if own == "" || json.Unmarshal(deed, &next.deeds) != nil || len(next.deeds) == 0 || len(next.deeds) > maxDeeds {
		return
	}
	next.key, next.invitation = h.key, h.invitation
	if next.invitation.Code = next.deeds.Code(signal.Sign(h.key, signal.ForHeir, nil), signal.ForHeir); next.invitation.Code == "" {
		return
	}
	h.will.mu.Lock()
	defer h.will.mu.Unlock()
	h.will.inherited = next
	next.running.Go(next.stayRegistered)
}
