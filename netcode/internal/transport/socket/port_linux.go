package socket

import (
	"encoding/binary"
	"errors"
	"fmt"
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
	warn   func(message string, args ...any)

	// Owned by read.
	in      *mmsg
	buffers [readBatch]struct {
		control [controlSize]byte
		payload [readSize + 4]byte // a multiple of 8 keeps the next control aligned
	}
	pace    pace
	dropped uint32 // by the system, for want of room

	// Owned by write.
	out     *mmsg
	sources map[netip.Addr][]byte
}

// hostPort takes c over, and returns a port whose writes never block.
func hostPort(c *net.UDPConn, warn func(message string, args ...any)) (Port, error) {
	defer c.Close() // the port has a descriptor of its own
	if AddrPort(c.LocalAddr()).Addr().IsUnspecified() {
		// Each fails on a socket without that family.
		_ = ipv4.NewPacketConn(c).SetControlMessage(ipv4.FlagDst, true)
		_ = ipv6.NewPacketConn(c).SetControlMessage(ipv6.FlagDst, true)
	}
	p := &batchPort{
		in: newMmsg(unix.SYS_RECVMMSG, readBatch), out: newMmsg(unix.SYS_SENDMMSG, maxQueued),
		sources: map[netip.Addr][]byte{}, warn: warn,
	}
	raw, err := c.SyscallConn()
	if err != nil {
		return nil, err
	}
	// Without the count of drops the port still works.
	_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RXQ_OVFL, 1) })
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

func (p *batchPort) Read(deliver func([]byte, Path)) error {
	for i := range p.buffers {
		p.in.point(i, p.buffers[i].payload[:readSize], p.buffers[i].control[:])
	}
	p.in.to = readBatch
	if err := p.receive(); err != nil {
		return err
	}
	p.pace.current += p.in.done
	droppedBefore := p.dropped
	for i, h := range p.in.headers[:p.in.done] {
		b := &p.buffers[i]
		from := Path{Remote: p.in.envelopes[i].remote()}
		from.Local, p.dropped = parseControl(b.control[:h.Controllen])
		deliver(b.payload[:h.size], from)
	}
	if p.dropped != droppedBefore {
		p.overflowed("packets are lost because the UDP receive buffer is full", unix.SO_RCVBUF, "net.core.rmem_max")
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

// Close implements Port.
func (p *batchPort) Close() error { return errors.Join(p.waiter.close(), p.file.Close()) }

// overflowed warns of a full buffer. Linux caps the size that is asked for without an
// error, so the warning names the setting if that has happened.
func (p *batchPort) overflowed(message string, option int, limit string) {
	size := 0
	_ = p.socket.Control(func(fd uintptr) { size, _ = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, option) })
	if size /= 2; size < hostBuffer { // Linux reports twice the size, for its own overhead
		p.warn(message, "bytes", size, "remedy", fmt.Sprintf("sysctl -w %s=%d", limit, hostBuffer))
	} else {
		p.warn(message, "bytes", size)
	}
}

// parseControl returns the local address in a packet's control messages, and the socket's
// drops so far. For an IPv4 broadcast the address is the interface's own, which package
// ipv4 does not report.
func parseControl(control []byte) (local netip.Addr, dropped uint32) {
	for len(control) > 0 {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		switch {
		case err != nil:
			return local, dropped
		case header.Level == unix.SOL_SOCKET && header.Type == unix.SO_RXQ_OVFL && len(data) >= 4:
			dropped = binary.NativeEndian.Uint32(data) // it comes before the addresses
		case header.Level == unix.IPPROTO_IP && header.Type == unix.IP_PKTINFO && len(data) >= unix.SizeofInet4Pktinfo:
			return netip.AddrFrom4([4]byte(data[4:])), dropped // ipi_spec_dst
		case header.Level == unix.IPPROTO_IPV6 && header.Type == unix.IPV6_PKTINFO && len(data) >= unix.SizeofInet6Pktinfo:
			local = netip.AddrFrom16([16]byte(data)) // ipi6_addr
		}
		control = rest
	}
	return local, dropped
}

func (p *batchPort) Write(packets []Packet) (sent int) {
	m := p.out
	for batch := range slices.Chunk(packets, len(m.headers)) {
		for i, packet := range batch {
			m.point(i, packet.Bytes, p.source(packet.To.Local))
			m.envelopes[i].setRemote(packet.To.Remote)
		}
		// A packet that fails is skipped, so that one unreachable client costs the others nothing.
		for m.from, m.to = 0, len(batch); m.from < m.to; m.from += max(m.done, 1) {
			if p.socket.Control(m.call) != nil {
				return sent
			}
			if m.errno == unix.EAGAIN {
				p.overflowed("packets are lost because the UDP send buffer is full", unix.SO_SNDBUF, "net.core.wmem_max")
				return sent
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
