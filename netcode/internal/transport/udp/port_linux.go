package udp

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"syscall"
	"time"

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

// batchPort reads with recvmmsg and writes with sendmmsg, and replies from the address
// that a request came to.
//
// The system calls are written by hand because of BenchmarkHost. With golang.org/x/net's
// batches on Go's poller, 10 and 64 clients cost 2.5 and 3.5 points of a core more than
// this, which is over 40% of a whole host's CPU at those sizes. Nearly all of it is threads
// being woken; those batches also allocate twice for each packet read.
type batchPort struct {
	file   *os.File // the socket, which the poller does not watch
	socket syscall.RawConn
	waiter *waiter

	// Owned by read.
	in      *mmsg
	buffers [readBatch]struct {
		control [controlSize]byte
		payload [readSize + 4]byte // a multiple of 8 keeps the next control aligned
	}
	pace pace

	// Owned by write.
	out     *mmsg
	sources map[netip.Addr][]byte
}

// hostPort takes c over, and returns a port whose writes never block.
func hostPort(c *net.UDPConn) (port, error) {
	defer c.Close() // the port has a descriptor of its own
	if localAddr(c).Addr().IsUnspecified() {
		// Each fails on a socket without that family.
		_ = ipv4.NewPacketConn(c).SetControlMessage(ipv4.FlagDst, true)
		_ = ipv6.NewPacketConn(c).SetControlMessage(ipv6.FlagDst, true)
	}
	p := &batchPort{
		in: newMmsg(unix.SYS_RECVMMSG, readBatch), out: newMmsg(unix.SYS_SENDMMSG, maxQueued),
		sources: map[netip.Addr][]byte{},
	}
	raw, err := c.SyscallConn()
	if err != nil {
		return nil, err
	}
	if p.file, err = duplicate(raw, false); err != nil {
		return nil, err
	}
	if p.socket, err = p.file.SyscallConn(); err == nil {
		p.waiter, err = newWaiter()
	}
	if err != nil {
		return nil, errors.Join(err, p.file.Close())
	}
	return p, nil
}

func (p *batchPort) read(deliver func([]byte, path)) error {
	for i := range p.buffers {
		p.in.point(i, p.buffers[i].payload[:readSize], p.buffers[i].control[:])
	}
	p.in.to = readBatch
	if err := p.receive(); err != nil {
		return err
	}
	p.pace.current += p.in.done
	for i, h := range p.in.headers[:p.in.done] {
		b := &p.buffers[i]
		deliver(b.payload[:h.size], path{p.in.envelopes[i].remote(), destination(b.control[:h.Controllen])})
	}
	if p.in.errno != 0 && p.in.errno != unix.EAGAIN {
		return p.in.errno
	}
	return nil
}

// receive waits as the pace says, unless the last batch was full, and reads the next.
func (p *batchPort) receive() error {
	if p.in.done < readBatch {
		gather := p.pace.gather(time.Now())
		if gather == 0 {
			if watched, err := p.waiter.watch(p.socket); err == nil {
				return closedIf(watched.Read(p.in.try))
			}
			gather = maxGather // with no descriptor to spare, play goes on
		}
		if err := p.waiter.sleep(gather); err != nil {
			return err
		}
	}
	return closedIf(p.socket.Control(p.in.call))
}

// closedIf translates the one error that a file's RawConn has.
func closedIf(err error) error {
	if err != nil {
		return net.ErrClosed
	}
	return nil
}

// Close implements port.
func (p *batchPort) Close() error { return errors.Join(p.waiter.close(), p.file.Close()) }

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
	m := p.out
	for batch := range slices.Chunk(packets, len(m.headers)) {
		for i, packet := range batch {
			m.point(i, packet.bytes, p.source(packet.to.local))
			m.envelopes[i].setRemote(packet.to.remote)
		}
		// A packet that fails is skipped, so that one unreachable client costs the others nothing.
		for m.from, m.to = 0, len(batch); m.from < m.to; m.from += max(m.done, 1) {
			if p.socket.Control(m.call) != nil || m.errno == unix.EAGAIN {
				return sent // a full buffer loses the rest
			}
			for _, h := range m.headers[m.from:][:m.done] {
				sent += int(h.size)
			}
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
