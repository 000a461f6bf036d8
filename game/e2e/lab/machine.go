//go:build lab && linux

package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// Machine is one network namespace. It shares the file system with all the others.
type Machine struct {
	// Addr is its IPv4 address: in a home, the one on the LAN. A lone machine has none.
	Addr netip.Addr

	lab       *Lab
	namespace *os.File
}

// Machine returns a machine that has only loopback.
func (l *Lab) Machine() *Machine {
	l.t.Helper()
	m := &Machine{lab: l}
	l.Check(visit(func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() (err error) {
		m.namespace, err = os.Open(threadNamespace)
		return err
	}))
	l.t.Cleanup(func() { _ = m.namespace.Close() })
	m.ip("link set lo up")
	// Its other interfaces get no IPv6, whose chatter would be counted on links.
	m.sysctl("ipv6/conf/default/disable_ipv6", "1")
	return m
}

const threadNamespace = "/proc/thread-self/ns/net"

// visit runs f on the calling goroutine, in the namespace that enter moves its thread to.
func visit(enter, f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	origin, err := os.Open(threadNamespace)
	if err != nil {
		return err
	}
	defer origin.Close()
	if err := enter(); err != nil {
		return fmt.Errorf("cannot enter a network namespace: %w", err)
	}
	defer func() {
		if err := setNamespace(origin); err != nil {
			panic(err) // other goroutines would run in the wrong network
		}
	}()
	return f()
}

func setNamespace(namespace *os.File) error {
	return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
}

// Do runs f on the machine. Sockets that f itself opens, and processes that it starts,
// stay there and can be used from any goroutine. Goroutines that f starts are not on the
// machine: code that opens sockets in the background, as netcode.Dial does, needs [Machine.Call].
func (m *Machine) Do(f func() error) error {
	return visit(func() error { return setNamespace(m.namespace) }, f)
}

// Dial connects from the machine to an IP address and port.
func (m *Machine) Dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	err = m.Do(func() error {
		conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}

// HTTP returns a client whose requests come from the machine.
func (m *Machine) HTTP() *http.Client {
	return &http.Client{Timeout: Patience, Transport: &http.Transport{DialContext: m.Dial, DisableKeepAlives: true}}
}

// Run runs a program on the machine to its end, and returns its output. It must succeed.
func (m *Machine) Run(program string, args ...string) string {
	m.lab.t.Helper()
	var out []byte
	if err := m.Do(func() (err error) {
		out, err = exec.Command(program, args...).CombinedOutput()
		return err
	}); err != nil {
		m.lab.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}

// path names the namespace to other processes.
func (m *Machine) path() string {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), m.namespace.Fd())
}

func (m *Machine) ip(format string, args ...any) {
	m.lab.t.Helper()
	m.Run("ip", strings.Fields(fmt.Sprintf(format, args...))...)
}

func (m *Machine) sysctl(name, value string) {
	m.lab.t.Helper()
	err := m.Do(func() error { return os.WriteFile("/proc/sys/net/"+name, []byte(value), 0) })
	if !errors.Is(err, os.ErrNotExist) { // a kernel without IPv6 has nothing to turn off
		m.lab.Check(err)
	}
}

// configure brings a device up with an address in a /24.
func (m *Machine) configure(device string, addr netip.Addr) {
	m.lab.t.Helper()
	m.ip("address add %v/24 dev %s", addr, device)
	m.ip("link set %s up", device)
}

// connect makes a device the machine's way to everywhere. Without such a default route
// Chromium offers no ICE candidates.
func (m *Machine) connect(device string, addr, gateway netip.Addr) {
	m.lab.t.Helper()
	m.Addr = addr
	m.configure(device, addr)
	m.ip("route add default via %v", gateway)
}

func ipv4(a, b, c, d int) netip.Addr {
	return netip.AddrFrom4([4]byte{byte(a), byte(b), byte(c), byte(d)})
}
