package link

// The names of the transports, as admission hooks and statistics report them.
const (
	UDP       = "udp"
	WebSocket = "websocket"
	WebRTC    = "webrtc"
	Memory    = "memory"
)

// Route says what carries a link's datagrams at the moment.
type Route struct {
	Transport string
	Relayed   bool // the packets pass through a hub's relay
}

// Path returns "direct" or "relay", and "" for the zero Route.
func (r Route) Path() string {
	switch {
	case r.Relayed:
		return "relay"
	case r.Transport != "":
		return "direct"
	}
	return ""
}

// WithRoute makes the links of dial report the route that current returns. It is
// for a dialer that knows more of the path than its transport does.
func WithRoute(dial Dialer, current func() Route) Dialer {
	return func(r Receiver) Link { return rerouted{dial(r), current} }
}

type rerouted struct {
	Link
	current func() Route
}

func (l rerouted) Route() Route { return l.current() }
