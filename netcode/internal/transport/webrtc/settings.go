//go:build !js

package webrtc

import (
	"io"
	"net"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	pion "github.com/pion/webrtc/v4"
)

const (
	// datagramLifetime, in ms, lets pion resend a lost datagram once and then skip it.
	// Never resending would suit better, but pion then sends a FORWARD-TSN for each
	// SACK: three to six packets for each datagram, without any loss.
	datagramLifetime = 30
	// maxRTO keeps SCTP from backing off in an outage, and so from prolonging it.
	maxRTO = 300 * time.Millisecond
	// handshakeResend is the first wait for a lost flight of DTLS. The default is 1 s.
	handshakeResend = 150 * time.Millisecond
)

// quiet discards pion's log, which strangers' packets could fill.
var quiet = &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}

// Settings returns the settings of a peer with its own sockets and full ICE. With
// loopback it uses that interface alone.
func Settings(loopback bool) pion.SettingEngine {
	settings := pion.SettingEngine{LoggerFactory: quiet}
	settings.SetNetworkTypes([]pion.NetworkType{pion.NetworkTypeUDP4, pion.NetworkTypeUDP6})
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetIncludeLoopbackCandidate(loopback)
	settings.SetIPFilter(func(ip net.IP) bool { return ip.IsLoopback() == loopback })
	// A browser hides its address, so a host learns it from a check. No better pair follows.
	settings.SetPrflxAcceptanceMinWait(0)

	settings.SetDTLSRetransmissionInterval(handshakeResend)
	settings.SetDTLSInsecureSkipHelloVerify(true) // the cookie costs a round trip, and ICE has shown that the peer is real
	settings.EnableSctpSnap(true)                 // with a far end that can, the descriptions replace SCTP's handshake

	// SCTP takes random loss for congestion. The host judges that itself, for every transport.
	settings.SetSCTPMinCwnd(maxDatagramBacklog)
	settings.SetSCTPRTOMax(maxRTO)
	return settings
}

// newAPI leaves out the codecs and interceptors, which are for media.
func newAPI(settings pion.SettingEngine, limit int) *pion.API {
	// This sizes each channel's read buffer. The slack lets a message that is a little too long be refused by name.
	settings.SetSCTPMaxMessageSize(uint32(2 * limit))
	return pion.NewAPI(pion.WithSettingEngine(settings),
		pion.WithMediaEngine(new(pion.MediaEngine)), pion.WithInterceptorRegistry(new(interceptor.Registry)))
}

func datagramReliability() pion.DataChannelInit {
	return pion.DataChannelInit{Ordered: new(false), MaxPacketLifeTime: new(uint16(datagramLifetime))}
}
