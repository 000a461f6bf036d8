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

	"example.com/hindsight/netcode/internal/link"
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
	// clientBuffer holds the parts of the largest snapshot, which come in one burst.
	clientBuffer = 1 << 20
)

var (
	errNeedsPassword = &wire.Refusal{Code: wire.CodePassword, Text: "this host needs a password"}
	errNoPassword    = &wire.Refusal{
		Code: wire.CodePassword,
		Text: "this host has no password, so the connection would not be encrypted: join without one",
	}
	errImpostor = &wire.Refusal{Code: wire.CodePassword, Text: "the host could not prove that it knows the password"}
)

// Dialer returns a dialer of hostport. Each of its links has a socket of its
// own and a method Done() <-chan struct{}, whose channel closes once the link
// has ended and let go of everything. A link closed before it is up sends nothing more.
func Dialer(hostport string, cfg Config) link.Dialer {
	return func(r link.Receiver) link.Link {
		d := &dial{cfg: cfg, nonce: randomNonce(), replies: make(chan reply, maxReplies)}
		if cfg.Password != "" {
			d.claim = newClaim(cfg.Password)
		}
		ctx, cancel := context.WithCancel(context.Background())
		d.conn = newConn(wire.MaxEvent, cancel, func() { d.keep(nil) })
		go func() {
			to, err := d.connect(ctx, hostport)
			if err != nil {
				d.conn.end(err)
			}
			d.conn.settle(r, to)
		}()
		return d.conn
	}
}

// dial is the client's side of one handshake.
type dial struct {
	cfg     Config
	conn    *conn
	nonce   uint64
	claim   *claim   // nil without a password
	routes  []*route // one for each address, until one has answered
	replies chan reply
}

type reply struct {
	control
	by *route
}

func (d *dial) connect(ctx context.Context, hostport string) (*route, error) {
	addrs, err := resolve(ctx, hostport)
	for _, addr := range addrs {
		err = errors.Join(err, d.open(addr))
	}
	if len(d.routes) == 0 {
		return nil, err
	}
	request := control{kind: kindKnock, nonce: d.nonce}
	repeat := time.NewTimer(0)
	defer repeat.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-repeat.C:
			for _, r := range d.routes {
				r.socket.send(request.marshal(), r.to)
			}
			repeat.Reset(repeatEvery)
		case got := <-d.replies:
			switch {
			case !slices.Contains(d.routes, got.by):
			case got.kind == kindRefuse:
				return nil, got.refusal()
			case got.kind == kindAdmit && request.kind == kindJoin:
				return d.admitted(got)
			case got.kind == kindChallenge:
				if request.kind == kindKnock {
					d.keep(got.by)
					repeat.Reset(0)
				}
				if request, err = d.join(got.control); err != nil {
					return nil, err
				}
			}
		}
	}
}

// join returns the request that answers a challenge.
func (d *dial) join(challenge control) (control, error) {
	join := control{kind: kindJoin, nonce: d.nonce, cookie: challenge.cookie}
	locked := challenge.key != publicKey{}
	switch {
	case locked && d.claim == nil:
		return join, errNeedsPassword
	case !locked && d.claim != nil:
		return join, errNoPassword
	case locked && !d.claim.sign(&join, challenge.key):
		return join, errImpostor
	}
	return join, nil
}

func (d *dial) admitted(admit reply) (*route, error) {
	to := admit.by
	to.id = le.Uint32(admit.id[:])
	if d.claim != nil {
		var ok bool
		if to.seal, ok = d.claim.verify(&admit.control); !ok {
			return nil, errImpostor
		}
	}
	return to, nil
}

// open adds a route to addr. Its socket takes packets from any source, because
// a host with several addresses may reply from another; the nonce and the
// connection id keep strangers out.
func (d *dial) open(addr netip.AddrPort) error {
	network, local := "udp6", net.IPv6loopback
	if addr.Addr().Is4() {
		network, local = "udp4", net.IPv4(127, 0, 0, 1)
	}
	if !addr.Addr().IsLoopback() {
		local = nil
	}
	p, err := net.ListenUDP(network, &net.UDPAddr{IP: local})
	if err != nil {
		return err
	}
	_ = p.SetReadBuffer(clientBuffer) // a smaller one still works
	r := &route{socket: newSocket(p, d.cfg), to: addr}
	d.routes = append(d.routes, r)
	r.socket.serve(func(b []byte, _ netip.AddrPort) {
		if id, ok := dataID(b); ok {
			d.conn.receive(id, b)
		} else if c, ok := parseControl(b); ok && c.nonce == d.nonce {
			c.text = bytes.Clone(c.text)
			select {
			case d.replies <- reply{c, r}:
			default:
			}
		}
	})
	return nil
}

// keep closes every route but one.
func (d *dial) keep(chosen *route) {
	d.routes = slices.DeleteFunc(d.routes, func(r *route) bool {
		if r != chosen {
			_ = r.socket.close() // nothing is lost with it
		}
		return r != chosen
	})
}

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
