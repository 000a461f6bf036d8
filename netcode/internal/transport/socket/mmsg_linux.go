package socket

import (
	"encoding/binary"
	"net/netip"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// controlSize holds the destination of a packet in both families' forms, and a count of drops.
const controlSize = 104

// mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	unix.Msghdr
	size uint32
}

// envelope is the memory that one mmsghdr points to.
type envelope struct {
	payload unix.Iovec
	address unix.RawSockaddrInet6 // has room for either family
}

// mmsg is the arguments and the result of recvmmsg or sendmmsg.
type mmsg struct {
	headers   []mmsghdr
	envelopes []envelope

	from, to int // the headers to use
	done     int
	errno    syscall.Errno
	// call is for syscall.RawConn.Control. try is for its Read, and reports false if the
	// call would have had to wait. Both are made once, so that using them allocates nothing.
	call func(fd uintptr)
	try  func(fd uintptr) bool
}

func newMmsg(trap uintptr, size int) *mmsg {
	m := &mmsg{headers: make([]mmsghdr, size), envelopes: make([]envelope, size)}
	for i := range m.headers {
		h, e := &m.headers[i], &m.envelopes[i]
		h.Iov, h.Name = &e.payload, (*byte)(unsafe.Pointer(&e.address))
		h.SetIovlen(1)
	}
	m.call = func(fd uintptr) {
		// The call never waits, so the scheduler need not hear of it and wake its monitor.
		n, _, errno := unix.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(&m.headers[m.from])),
			uintptr(m.to-m.from), unix.MSG_DONTWAIT, 0, 0)
		if m.done, m.errno = int(n), errno; errno != 0 {
			m.done = 0
		}
	}
	m.try = func(fd uintptr) bool {
		m.call(fd)
		return m.errno != unix.EAGAIN
	}
	return m
}

// point gives message i its payload and its control messages.
func (m *mmsg) point(i int, payload, control []byte) {
	h, e := &m.headers[i], &m.envelopes[i]
	e.payload.Base, h.Control, h.Namelen = unsafe.SliceData(payload), unsafe.SliceData(control), unix.SizeofSockaddrInet6
	e.payload.SetLen(len(payload))
	h.SetControllen(len(control))
}

func (e *envelope) remote() netip.AddrPort {
	ip := netip.AddrFrom16(e.address.Addr).Unmap()
	if e.address.Family == unix.AF_INET {
		ip = netip.AddrFrom4(e.ipv4().Addr)
	} else if e.address.Scope_id != 0 {
		ip = ip.WithZone(strconv.FormatUint(uint64(e.address.Scope_id), 10))
	}
	return netip.AddrPortFrom(ip, swapPort(e.address.Port))
}

// setRemote takes a zone by its number. An IPv6 socket takes an IPv4 address too.
func (e *envelope) setRemote(to netip.AddrPort) {
	e.address = unix.RawSockaddrInet6{Family: unix.AF_INET6, Port: swapPort(to.Port()), Addr: to.Addr().As16()}
	if to.Addr().Is4() {
		e.address.Family, e.ipv4().Addr = unix.AF_INET, to.Addr().As4()
	} else if zone := to.Addr().Zone(); zone != "" {
		scope, _ := strconv.ParseUint(zone, 10, 32)
		e.address.Scope_id = uint32(scope)
	}
}

func (e *envelope) ipv4() *unix.RawSockaddrInet4 {
	return (*unix.RawSockaddrInet4)(unsafe.Pointer(&e.address))
}

// swapPort converts between this machine's byte order and the network's.
func swapPort(port uint16) uint16 {
	return binary.NativeEndian.Uint16([]byte{byte(port >> 8), byte(port)})
}
