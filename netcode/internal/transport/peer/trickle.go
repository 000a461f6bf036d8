package peer

import "github.com/pion/webrtc/v4"

// AddCandidate takes a candidate that the far end has found after its description, as an
// SDP attribute. It skips one that it cannot use.
func (p *Peer) AddCandidate(candidate string) {
	_ = p.connection.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16)})
}
