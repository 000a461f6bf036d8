package udp

import (
	"errors"
	"net"
	"net/netip"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
	"golang.org/x/sys/unix"
)

const (
	// readBatch is the most packets that one system call reads.
	readBatch = 32
	// maxSources bounds the cache of control messages, one for each local address.
	maxSources = 64
)

// batchPort reads with recvmmsg and writes with sendmmsg, and replies from the
// address that a request came to.
type batchPort struct {
	*ipv4.PacketConn // its batches serve IPv6 too

	in []ipv4.Message // owned by read

	// Owned by write.
	out     []ipv4.Message
	sources map[netip.Addr][]byte
}

// hostPort returns a port whose writes never block.
func hostPort(c *net.UDPConn) port {
	p := &batchPort{PacketConn: ipv4.NewPacketConn(c), in: make([]ipv4.Message, readBatch), sources: map[netip.Addr][]byte{}}
	if localAddr(c).Addr().IsUnspecified() {
		// Each fails on a socket without that family.
		_ = p.SetControlMessage(ipv4.FlagDst, true)
		_ = ipv6.NewPacketConn(c).SetControlMessage(ipv6.FlagDst, true)
	}
	for i := range p.in {
		p.in[i].Buffers = [][]byte{make([]byte, readSize)}
		p.in[i].OOB = make([]byte, unix.CmsgSpace(unix.SizeofInet4Pktinfo)+unix.CmsgSpace(unix.SizeofInet6Pktinfo))
	}
	return p
}

func (p *batchPort) read(deliver func([]byte, path)) error {
	n, err := p.ReadBatch(p.in, 0)
	if err != nil {
		return err
	}
	for _, m := range p.in[:n] {
		deliver(m.Buffers[0][:m.N], path{unmap(m.Addr.(*net.UDPAddr).AddrPort()), destination(m.OOB[:m.NN])})
	}
	return nil
}

// destination returns the local address in a packet's control messages. For an IPv4
// broadcast that is the interface's own, which package ipv4 does not report.
func destination(control []byte) (local netip.Addr) {
	for len(control) > 0 {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		switch {
		case err != nil:
			return local
		case header.Level == unix.IPPROTO_IP && header.Type == unix.IP_PKTINFO && len(data) >= unix.SizeofInet4Pktinfo:
			return netip.AddrFrom4([4]byte(data[4:])) // ipi_spec_dst
		case header.Level == unix.IPPROTO_IPV6 && header.Type == unix.IPV6_PKTINFO && len(data) >= unix.SizeofInet6Pktinfo:
			local = netip.AddrFrom16([16]byte(data)) // ipi6_addr
		}
		control = rest
	}
	return local
}

func (p *batchPort) write(packets []packet) (sent int) {
	for len(p.out) < len(packets) {
		p.out = append(p.out, ipv4.Message{Buffers: make([][]byte, 1), Addr: &net.UDPAddr{IP: make(net.IP, net.IPv6len)}})
	}
	for i, packet := range packets {
		m, remote := &p.out[i], packet.to.remote
		ip, to := remote.Addr().As16(), m.Addr.(*net.UDPAddr)
		copy(to.IP, ip[:])
		to.Port, to.Zone = int(remote.Port()), remote.Addr().Zone()
		m.Buffers[0], m.OOB = packet.bytes, p.source(packet.to.local)
	}
	for rest := p.out[:len(packets)]; len(rest) > 0; {
		n, err := p.WriteBatch(rest, unix.MSG_DONTWAIT)
		switch {
		case errors.Is(err, unix.EAGAIN) || errors.Is(err, net.ErrClosed):
			return sent // a full buffer loses the rest
		case err != nil:
			rest = rest[1:] // one unreachable client does not
		default:
			for _, m := range rest[:n] {
				sent += m.N
			}
			rest = rest[n:]
		}
	}
	return sent
}

// source returns the control message that makes a packet leave from local.
func (p *batchPort) source(local netip.Addr) []byte {
	if !local.IsValid() || local.IsMulticast() {
		return nil
	}
	control := p.sources[local]
	if control == nil {
		if local.Is4() {
			control = (&ipv4.ControlMessage{Src: local.AsSlice()}).Marshal()
		} else {
			control = (&ipv6.ControlMessage{Src: local.AsSlice()}).Marshal()
		}
		if len(p.sources) == maxSources {
			clear(p.sources)
		}
		p.sources[local] = control
	}
	return control
}
