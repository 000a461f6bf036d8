package session

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"runtime"
	"syscall"
)

// portTries is how many free TCP ports are tried for one that is free for UDP too.
const portTries = 16

// listenOnBoth binds TCP, and has listenUDP bind the same address.
func listenOnBoth(address string, listenUDP func(string) (netip.AddrPort, error)) (net.Listener, netip.AddrPort, error) {
	_, port, _ := net.SplitHostPort(address) // net.Listen reports a bad address
	for try := 1; ; try++ {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, netip.AddrPort{}, explainListen(address, "TCP", err)
		}
		bound, err := listenUDP(listener.Addr().String())
		if err == nil {
			return listener, bound, nil
		}
		_ = listener.Close() // nobody has used it
		if port != "0" || try == portTries {
			return nil, netip.AddrPort{}, explainListen(address, "UDP", err)
		}
	}
}

func explainListen(address, protocol string, err error) error {
	taken, foreign := syscall.EADDRINUSE, syscall.EADDRNOTAVAIL
	if runtime.GOOS == "windows" {
		taken, foreign = 10048, 10049 // Winsock has numbers of its own
	}
	host, port, _ := net.SplitHostPort(address)
	switch {
	case errors.Is(err, taken):
		return fmt.Errorf("%s port %s is already in use, perhaps by another host: stop that, or pick another port with -listen (-listen :0 takes a free one)", protocol, port)
	case errors.Is(err, foreign):
		return fmt.Errorf("cannot listen on %s, which is not an address of this machine: -listen :%s takes them all", host, port)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("this user may not listen on %s port %s: pick one above 1023 with -listen", protocol, port)
	}
	return fmt.Errorf("cannot listen on %s: %w", address, err)
}
