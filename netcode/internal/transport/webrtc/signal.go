package webrtc

import (
	"encoding/json"
	"fmt"

	pion "github.com/pion/webrtc/v4"

	"example.com/hindsight/netcode/internal/wire"
)

// maxCandidates bounds the addresses that a client tries. Each costs it 50 ms.
const maxCandidates = 12

// signal is a message on a WebSocket that sets up a peer. The client sends an offer in place
// of a hello. The host sends an answer or a bye, and closes the WebSocket.
type signal struct {
	Offer  *offer        `json:"offer,omitempty"`
	Answer *answer       `json:"answer,omitempty"`
	Bye    *wire.Refusal `json:"bye,omitempty"`
}

type offer struct {
	SDP string `json:"sdp"`
	// Host and Port are those of the URL by which the client has reached the bridge.
	Host string `json:"host,omitempty"`
	Port uint16 `json:"port,omitempty"`
}

type answer struct {
	SDP        string   `json:"sdp"`
	Candidates []string `json:"candidates"` // SDP attributes
}

func (s signal) marshal() []byte {
	b, _ := json.Marshal(s) // it holds only numbers and strings
	return b
}

// parseSignal returns the zero signal for one that is malformed.
func parseSignal(b []byte) (s signal) {
	if json.Unmarshal(b, &s) != nil {
		return signal{}
	}
	return s
}

// Offer returns the description that starts a connection. It has no candidates.
func (p *Peer) Offer() (string, error) { return p.describe(p.connection.CreateOffer(nil)) }

// Answer takes the far end's offer, and returns the description that answers it.
func (p *Peer) Answer(offer string) (string, error) {
	if err := p.connection.SetRemoteDescription(pion.SessionDescription{Type: pion.SDPTypeOffer, SDP: offer}); err != nil {
		return "", fmt.Errorf("bad WebRTC offer: %w", err)
	}
	return p.describe(p.connection.CreateAnswer(nil))
}

func (p *Peer) describe(description pion.SessionDescription, err error) (string, error) {
	if err == nil {
		err = p.connection.SetLocalDescription(description)
	}
	if err != nil {
		return "", fmt.Errorf("cannot describe the WebRTC connection: %w", err)
	}
	return description.SDP, nil
}

// Accept takes the far end's answer.
func (p *Peer) Accept(answer string) error {
	if err := p.connection.SetRemoteDescription(pion.SessionDescription{Type: pion.SDPTypeAnswer, SDP: answer}); err != nil {
		return fmt.Errorf("bad WebRTC answer: %w", err)
	}
	return nil
}

// AddCandidate takes a candidate of the far end as an SDP attribute, after its description.
// It skips one that it cannot use.
func (p *Peer) AddCandidate(candidate string) {
	_ = p.connection.AddICECandidate(pion.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16)})
}
