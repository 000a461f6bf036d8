package traverse

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/pion/ice/v4"

	"example.com/hindsight/netcode/hub/internal/relay"
	"example.com/hindsight/netcode/hub/internal/signal"
)

const (
	// checkEvery is how often each pair of candidates is checked until one works.
	checkEvery = 100 * time.Millisecond
	// maxChecks keeps a pair in the race for a whole session: the far end may open its
	// side of the hole late.
	maxChecks = 200
)

// path is a desktop's way to the far end. Once ICE has connected it is a net.Conn that
// carries one packet in each Read and Write.
type path struct {
	net.Conn
	agent  *ice.Agent
	socket *socket
}

// newPath takes over a socket, and returns the description of this end.
func newPath(s *socket) (*path, *signal.Description, error) {
	agent, err := ice.NewAgentWithOptions(
		ice.WithUDPMux(s), ice.WithCandidateTypes([]ice.CandidateType{ice.CandidateTypeHost}),
		ice.WithNetworkTypes([]ice.NetworkType{ice.NetworkTypeUDP4, ice.NetworkTypeUDP6}),
		ice.WithMulticastDNSMode(ice.MulticastDNSModeDisabled), ice.WithLoggerFactory(relay.Quiet),
		ice.WithCheckInterval(checkEvery), ice.WithMaxBindingRequests(maxChecks),
		// The first pair that works is taken, since relays start late.
		ice.WithSrflxAcceptanceMinWait(0), ice.WithPrflxAcceptanceMinWait(0), ice.WithRelayAcceptanceMinWait(0),
	)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot start ICE: %w", err), s.Close())
	}
	p, own := &path{agent: agent, socket: s}, new(signal.Description)
	own.Ufrag, own.Password, err = agent.GetLocalUserCredentials()
	if err = errors.Join(err, agent.OnCandidate(func(ice.Candidate) {}), agent.GatherCandidates()); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot start ICE: %w", err), p.Close())
	}
	return p, own, nil
}

// addCandidate takes one of the far end's, and skips one that it cannot use.
func (p *path) addCandidate(text string) {
	if c, err := ice.UnmarshalCandidate(text); err == nil {
		_ = p.agent.AddRemoteCandidate(c)
	}
}

// Close closes the socket first, which ends any write that the agent would wait for.
func (p *path) Close() error { return errors.Join(p.socket.Close(), p.agent.Close()) }
