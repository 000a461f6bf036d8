package udp

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"example.com/hindsight/netcode/internal/clock"
)

// quietPort is a UDP socket that Go's network poller does not watch. The poller
// wakes a thread for each packet that arrives and for each that leaves, which
// costs a host more than the packets do. This one reads in rounds while it is
// busy, and has the poller ring a bell only while it is not.
type quietPort struct {
	ipv6 bool
	// The reader waits on one of two descriptors that the poller does watch.
	bell  watched // an epoll set with the socket in it
	timer watched // a timerfd, which wakes one thread where time.Sleep wakes three

	mu sync.RWMutex // keeps the descriptors from being closed, and their numbers reused, during a call
	fd int          // -1 once closed

	// Owned by the reader.
	pace   pace
	belled bool // the bell is on
}

// hostPort takes c over. Where the system does not allow that, c stays as it is.
func hostPort(c *net.UDPConn) port {
	p, err := newQuietPort(c)
	if err != nil {
		return c
	}
	_ = c.Close() // p holds the socket
	return p
}

func newQuietPort(c *net.UDPConn) (*quietPort, error) {
	raw, err := c.SyscallConn()
	if err != nil {
		return nil, err
	}
	p := &quietPort{fd: -1, ipv6: len(c.LocalAddr().(*net.UDPAddr).IP) == net.IPv6len}
	set, setErr := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	timer, timerErr := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC)
	var dupErr error
	controlErr := raw.Control(func(fd uintptr) { p.fd, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	err = errors.Join(setErr, timerErr, controlErr, dupErr,
		unix.EpollCtl(set, unix.EPOLL_CTL_ADD, p.fd, new(unix.EpollEvent)),
		p.bell.watch(set, p.armBell), p.timer.watch(timer, p.armTimer))
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// ReadFromUDPAddrPort implements port.
func (p *quietPort) ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error) {
	for {
		n, from, err := p.receive(b)
		if !errors.Is(err, unix.EAGAIN) {
			p.pace.round++
			return n, from, err
		}
		next := &p.bell
		if p.pace.gathers(clock.Real{}.Now()) {
			next = &p.timer
		}
		if next.wait() != nil {
			return 0, from, net.ErrClosed
		}
	}
}

// watched is a descriptor that a goroutine can wait on.
type watched struct {
	fd    int
	file  *os.File
	raw   syscall.RawConn
	armed bool
	check func(fd uintptr) (ready bool)
}

// watch takes fd over. arm makes it readable when the wait should end, and reports
// whether there is anything to wait for.
func (w *watched) watch(fd int, arm func() bool) (err error) {
	nonblockErr := unix.SetNonblock(fd, true) // so that the poller takes it
	w.fd, w.file = fd, os.NewFile(uintptr(fd), "udp")
	w.raw, err = w.file.SyscallConn()
	w.check = func(uintptr) bool {
		w.armed = !w.armed && arm()
		return !w.armed
	}
	// Only a file that the poller has taken accepts a deadline.
	return errors.Join(nonblockErr, err, w.file.SetDeadline(time.Time{}))
}

func (w *watched) wait() error { return w.raw.Read(w.check) }

// The calls below never block, so they are raw: telling the scheduler about
// them would wake its monitor thread. Both families of address start alike, and
// the IPv6 one has room for either.

// setBell says which events of the socket ring the bell.
func (p *quietPort) setBell(events uint32) syscall.Errno {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if p.fd < 0 {
		return unix.EBADF
	}
	p.belled = events != 0
	event := unix.EpollEvent{Events: events}
	_, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_CTL, uintptr(p.bell.fd), unix.EPOLL_CTL_MOD, uintptr(p.fd),
		uintptr(unsafe.Pointer(&event)), 0, 0)
	return errno
}

// armBell looks once more after the bell is on. A packet that came since the last
// read has rung already, while nobody was listening, and does not ring again.
func (p *quietPort) armBell() bool {
	if !p.belled && p.setBell(unix.EPOLLIN) != 0 {
		return false
	}
	var event unix.EpollEvent
	ready, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(p.bell.fd), uintptr(unsafe.Pointer(&event)), 1, 0, 0, 0)
	return errno == 0 && ready == 0
}

func (p *quietPort) armTimer() bool {
	if p.belled {
		_ = p.setBell(0) // left on, it would only cost wake-ups
	}
	once := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(gather))}
	_, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, uintptr(p.timer.fd), 0, uintptr(unsafe.Pointer(&once)), 0, 0, 0)
	return errno == 0
}

func (p *quietPort) receive(b []byte) (int, netip.AddrPort, error) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if p.fd < 0 {
		return 0, netip.AddrPort{}, net.ErrClosed
	}
	var from unix.RawSockaddrInet6
	size := uint32(unix.SizeofSockaddrInet6)
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(p.fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)),
		unix.MSG_DONTWAIT, uintptr(unsafe.Pointer(&from)), uintptr(unsafe.Pointer(&size)))
	if errno != 0 {
		return 0, netip.AddrPort{}, errno
	}
	ip := netip.AddrFrom16(from.Addr)
	if !p.ipv6 {
		ip = netip.AddrFrom4(asIPv4(&from).Addr)
	} else if from.Scope_id != 0 {
		ip = ip.WithZone(strconv.FormatUint(uint64(from.Scope_id), 10))
	}
	return int(n), netip.AddrPortFrom(ip, swapPort(from.Port)), nil
}

// WriteToUDPAddrPort implements port, for an address that a read returned. A
// full buffer loses the packet.
func (p *quietPort) WriteToUDPAddrPort(b []byte, addr netip.AddrPort) (int, error) {
	to := unix.RawSockaddrInet6{Family: unix.AF_INET6, Port: swapPort(addr.Port()), Addr: addr.Addr().As16()}
	if !p.ipv6 {
		to.Family, asIPv4(&to).Addr = unix.AF_INET, addr.Addr().As4()
	} else if zone := addr.Addr().Zone(); zone != "" {
		scope, _ := strconv.ParseUint(zone, 10, 32)
		to.Scope_id = uint32(scope)
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(p.fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)),
		unix.MSG_DONTWAIT, uintptr(unsafe.Pointer(&to)), unix.SizeofSockaddrInet6)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// Close implements port.
func (p *quietPort) Close() error {
	p.mu.Lock()
	err := net.ErrClosed
	if p.fd >= 0 {
		err, p.fd = unix.Close(p.fd), -1
	}
	p.mu.Unlock()
	_, _ = p.bell.file.Close(), p.timer.file.Close() // these end the reader's wait, and hold no data
	return err
}

func asIPv4(a *unix.RawSockaddrInet6) *unix.RawSockaddrInet4 {
	return (*unix.RawSockaddrInet4)(unsafe.Pointer(a))
}

// swapPort converts between this machine's byte order and the network's.
func swapPort(port uint16) uint16 {
	return binary.NativeEndian.Uint16([]byte{byte(port >> 8), byte(port)})
}
