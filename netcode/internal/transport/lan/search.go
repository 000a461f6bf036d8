// Package lan finds the hosts on the local networks. A udp.Listener answers it.
package lan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/transport/handshake"
	"example.com/hindsight/netcode/internal/transport/socket"
)

const (
	// A search asks searchRounds times, because Wi-Fi does not resend broadcasts.
	searchRounds = 4
	searchEvery  = 200 * time.Millisecond
	// maxFound bounds a search's results. Further hosts are ignored.
	maxFound = 64
)

// Found is a host that answered a search.
type Found struct {
	Addr netip.AddrPort
	// Ping is the shortest round trip seen.
	Ping time.Duration
	// Description is what the host's describe returned. Anyone can have sent it.
	Description []byte
}

// Search broadcasts to port on each IPv4 network of this machine, and returns
// the hosts that have answered when ctx ends, nearest first and each once.
func Search(ctx context.Context, port int) ([]Found, error) {
	if port < 1 || port > 0xffff {
		return nil, fmt.Errorf("port %d is not from 1 to 65535", port)
	}
	targets, err := broadcastAddrs(uint16(port))
	if err != nil {
		return nil, err
	}
	if len(targets) == 0 {
		return nil, errors.New("this machine is not on a local network")
	}
	s, err := socket.Open("udp4", netip.Addr{}, socket.Options{})
	if err != nil {
		return nil, err
	}
	return search(ctx, s, targets), nil
}

func search(ctx context.Context, s *socket.Socket, targets []netip.AddrPort) []Found {
	f := findings{asked: map[uint64]time.Time{}, hosts: map[[8]byte]Found{}}
	s.Serve(func(b []byte, from socket.Path) bool {
		f.take(b, from.Remote)
		return true
	})
	for round := 0; round < searchRounds && ctx.Err() == nil; round++ {
		request := f.ask()
		for _, to := range targets {
			s.Send(request, socket.Path{Remote: to})
		}
		select {
		case <-ctx.Done():
		case <-time.After(searchEvery):
		}
	}
	<-ctx.Done()
	_ = s.Close() // what was found stands
	return slices.SortedFunc(maps.Values(f.hosts), func(a, b Found) int {
		return cmp.Or(cmp.Compare(a.Ping, b.Ping), a.Addr.Compare(b.Addr))
	})
}

// findings gathers the answers to one search.
type findings struct {
	mu    sync.Mutex
	asked map[uint64]time.Time // by nonce
	hosts map[[8]byte]Found
}

func (f *findings) ask() []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	request := handshake.Packet{Kind: handshake.Search, Nonce: handshake.Random()}
	f.asked[request.Nonce] = time.Now()
	return request.Marshal()
}

func (f *findings) take(b []byte, from netip.AddrPort) {
	f.mu.Lock()
	defer f.mu.Unlock()
	answer, ok := handshake.Parse(b)
	asked, ours := f.asked[answer.Nonce]
	if !ok || !ours || answer.Kind != handshake.Answer {
		return
	}
	for id, other := range f.hosts {
		if other.Addr == from && id != answer.Host {
			return // one address cannot fill the list
		}
	}
	ping := time.Since(asked)
	if old, known := f.hosts[answer.Host]; known && ping < old.Ping || !known && len(f.hosts) < maxFound {
		f.hosts[answer.Host] = Found{Addr: from, Ping: ping, Description: bytes.Clone(answer.Text)}
	}
}

// broadcastAddrs returns the broadcast address of each IPv4 network. Unlike
// 255.255.255.255, those leave by every interface.
func broadcastAddrs(port uint16) ([]netip.AddrPort, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var targets []netip.AddrPort
	for _, in := range interfaces {
		if in.Flags&net.FlagUp == 0 || in.Flags&net.FlagBroadcast == 0 {
			continue
		}
		addrs, _ := in.Addrs() // an interface that has just gone has none
		for _, addr := range addrs {
			network, err := netip.ParsePrefix(addr.String())
			if err != nil || !network.Addr().Is4() || network.Bits() > 30 {
				continue
			}
			ip := network.Addr().As4()
			for i, mask := range net.CIDRMask(network.Bits(), 32) {
				ip[i] |= ^mask
			}
			targets = append(targets, netip.AddrPortFrom(netip.AddrFrom4(ip), port))
		}
	}
	return targets, nil
}
