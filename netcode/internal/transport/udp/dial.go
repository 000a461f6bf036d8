package udp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/socket"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// repeatEvery is how often a request of the handshake is sent until answered.
	repeatEvery = 200 * time.Millisecond
	// maxPerFamily bounds the IPv4, and the IPv6, addresses of a name that are tried.
	maxPerFamily = 2
	// maxReplies bounds the replies that wait for the handshake. Further ones are
	// dropped, and asked for again.
	maxReplies = 8
)

// Dialer returns a dialer of hostport. Each of its links has a socket of its own.
// A link closed before it is up sends nothing more.
func Dialer(hostport string, cfg Config) link.Dialer {
	return dialer(cfg, func(ctx context.Context, d *dial) error {
		addrs, err := resolve(ctx, hostport)
		for _, addr := range addrs {
			network := "udp6"
			if addr.Addr().Is4() {
				network = "udp4"
			}
			s, bindErr := socket.Open(network, addr.Addr(), cfg.socketOptions())
			if err = errors.Join(err, bindErr); bindErr == nil {
				d.addCandidate(s, addr)
			}
		}
		return err
	})
}

// dialer returns a dialer that knocks at the candidates that find adds. An error of
// find counts only if there are none.
func dialer(cfg Config, find func(context.Context, *dial) error) link.Dialer {
	return func(r link.Receiver) link.Link {
		ctx, cancel := context.WithCancel(context.Background())
		d := &dial{cfg: cfg, cancel: cancel, client: handshake.NewClient(cfg.Credentials), replies: make(chan reply, maxReplies)}
		d.conn = newConn(d, wire.MaxEvent)
		go func() {
			var s *session
			err := find(ctx, d)
			if len(d.candidates) > 0 {
				s, err = d.connect(ctx)
			}
			if err != nil {
				d.conn.end(err)
			}
			d.conn.settle(r, s)
		}()
		return d.conn
	}
}

// dial is the client's side of one handshake, and the owner of its conn.
type dial struct {
	cfg        Config
	cancel     context.CancelFunc
	conn       *conn
	client     *handshake.Client
	candidates []*session // one for each address, until one has answered
	replies    chan reply
}

type reply struct {
	handshake.Packet
	from *session
}

func (d *dial) connect(ctx context.Context) (*session, error) {
	request := d.client.Knock()
	repeat := time.NewTimer(0)
	defer repeat.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-repeat.C:
			for _, s := range d.candidates {
				s.socket.Send(request.Marshal(), s.path)
			}
			repeat.Reset(repeatEvery)
		case got := <-d.replies:
			var err error
			switch {
			case !slices.Contains(d.candidates, got.from):
			case request.Kind == handshake.Knock && d.cfg.Proceed != nil && !d.cfg.Proceed():
			case got.Refusal() != nil:
				return nil, got.Refusal()
			case got.Kind == handshake.Admit && request.Kind == handshake.Join:
				if got.from.id, got.from.cipher, err = d.client.Verify(&got.Packet); err != nil {
					return nil, err
				}
				return got.from, nil
			case got.Kind == handshake.Challenge:
				if request.Kind == handshake.Knock {
					d.keep(got.from)
					repeat.Reset(0)
				}
				if request, err = d.client.Join(&got.Packet); err != nil {
					return nil, err
				}
			}
		}
	}
}

// addCandidate starts to read a socket from which to try a host's address. It takes
// packets from any source, because some hosts with several addresses reply from
// another; the nonce and the connection id keep strangers out.
func (d *dial) addCandidate(from *socket.Socket, host netip.AddrPort) {
	candidate, nonce := &session{socket: from, path: socket.Path{Remote: host}}, d.client.Knock().Nonce
	d.candidates = append(d.candidates, candidate)
	from.Serve(func(b []byte, _ socket.Path) bool {
		if id, ok := dataID(b); ok {
			if s := d.conn.session.Load(); s == candidate && s.id == id && len(b) <= wire.MaxPacket {
				d.conn.receive(s, b)
			}
		} else if packet, ok := handshake.Parse(b); ok && packet.Nonce == nonce {
			packet.Text = bytes.Clone(packet.Text)
			select {
			case d.replies <- reply{packet, candidate}:
			default:
			}
		}
		return true
	})
}

// keep closes every candidate but one.
func (d *dial) keep(chosen *session) {
	d.candidates = slices.DeleteFunc(d.candidates, func(s *session) bool {
		if s != chosen {
			_ = s.socket.Close() // nothing is lost with it
		}
		return s != chosen
	})
}

func (d *dial) closing(*conn) { d.cancel() }
func (d *dial) release(*conn) { d.keep(nil) }

// resolve returns the addresses to try. An unspecified one means this machine.
func resolve(ctx context.Context, hostport string) ([]netip.AddrPort, error) {
	host, service, err := net.SplitHostPort(hostport)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(service, 10, 16)
	if err != nil || port == 0 {
		return nil, fmt.Errorf("the port in %q is not a number from 1 to 65535", hostport)
	}
	var ips []netip.Addr
	if ip, notIP := netip.ParseAddr(host); host == "" || ip.IsUnspecified() {
		ips = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	} else if notIP == nil {
		ips = []netip.Addr{ip}
	} else if ips, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host); err != nil {
		if invite.ResemblesCode(host) { // but so may a machine's name, which is why it was looked up
			err = fmt.Errorf("%w; if it is a host's code, give the whole invitation, which begins with the hub's address", err)
		}
		return nil, err
	}
	var addrs []netip.AddrPort
	taken := map[int]int{}
	for _, ip := range ips {
		ip = ip.Unmap()
		if taken[ip.BitLen()]++; taken[ip.BitLen()] <= maxPerFamily {
			addrs = append(addrs, netip.AddrPortFrom(ip, uint16(port)))
		}
	}
	return addrs, nil
}
