//go:build lab && linux

package lab

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
)

// These tests check the lab itself: the others are worth only as much as its links and routers.

func listenUDP(m *Machine, port int) (conn *net.UDPConn) {
	m.lab.Check(m.Do(func() (err error) {
		conn, err = net.ListenUDP("udp4", &net.UDPAddr{Port: port})
		return err
	}))
	m.lab.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// cross sends one packet, and returns its source as the receiver saw it, or zero.
func cross(from, to *net.UDPConn, addr netip.Addr, port uint16, wait time.Duration) netip.AddrPort {
	_, _ = from.WriteToUDPAddrPort([]byte("ping"), netip.AddrPortFrom(addr, port))
	_ = to.SetReadDeadline(time.Now().Add(wait))
	_, source, _ := to.ReadFromUDPAddrPort(make([]byte, mtu))
	return source
}

// silence is how long a packet that must not arrive is waited for.
const silence = 300 * time.Millisecond

func TestLabLinkDelaysAndBlocks(t *testing.T) {
	t.Parallel()
	server, player, link := New(t).Pair(Conditions{Delay: 100 * time.Millisecond})
	from, to := listenUDP(player, 0), listenUDP(server, 9)
	start := time.Now()
	if source := cross(from, to, server.Addr, 9, Patience); source.Addr() != player.Addr || time.Since(start) < 100*time.Millisecond {
		t.Errorf("a packet came from %v after %v", source, time.Since(start))
	}
	link.Set(Conditions{NoUDP: true})
	if cross(from, to, server.Addr, 9, silence).IsValid() {
		t.Error("UDP passed")
	}
	want := Counts{Packets: 2, Bytes: 64, UDPPackets: 2, UDPBytes: 64, Lost: 1}
	if !poll.Within(Patience, func() bool { return link.Up.Counts() == want }) {
		t.Errorf("counted %+v", link.Up.Counts())
	}
}

func TestLabLinkQueuesForItsBandwidth(t *testing.T) {
	d, now := newDirection(1, nil), time.Now()
	d.Set(Conditions{Bandwidth: 80_000, Queue: time.Second})
	for range 20 {
		d.admit(now, make([]byte, 1000)) // 100 ms of the line
	}
	if last := d.inFlight[len(d.inFlight)-1].arrives.Sub(now); d.counts.Overflowed != 9 || last != 1100*time.Millisecond {
		t.Errorf("%+v, and the last packet takes %v", d.counts, last)
	}
}

func TestLabRoutersTranslateAsTheirKindSays(t *testing.T) {
	t.Parallel()
	internet := New(t).Internet()
	server := internet.Server()
	// samePort asks three ports, since a random port can be the same twice by chance.
	ports := []*net.UDPConn{listenUDP(server, 1), listenUDP(server, 2), listenUDP(server, 3)}
	samePort := func(home *Home, inside *net.UDPConn) bool {
		seen := map[netip.AddrPort]bool{}
		for i, port := range ports {
			source := cross(inside, port, server.Addr, uint16(i+1), Patience)
			if source.Addr() != home.Router.Addr || !cross(port, inside, source.Addr(), source.Port(), Patience).IsValid() {
				t.Fatalf("no exchange with %v, which was seen as %v", home.Router.Addr, source)
			}
			seen[source] = true
		}
		return len(seen) == 1
	}
	cone, symmetric := internet.Home(Cone, Conditions{}), internet.Home(Symmetric, Conditions{})
	ann := cone.Machine()
	inside := listenUDP(ann, 5000)
	if !samePort(cone, inside) || samePort(symmetric, listenUDP(symmetric.Machine(), 5000)) {
		t.Error("a cone keeps the port, and a symmetric NAT does not")
	}
	if cross(listenUDP(server, 4), inside, cone.Router.Addr, 5000, silence).IsValid() {
		t.Error("a stranger got in")
	}
	if cross(listenUDP(internet.Home(NoUDP, Conditions{}).Machine(), 0), ports[0], server.Addr, 1, silence).IsValid() {
		t.Error("UDP got out")
	}
	if !cross(listenUDP(cone.Machine(), 0), inside, ann.Addr, 5000, Patience).IsValid() {
		t.Error("a neighbour on the LAN is not heard")
	}
	cone.Forward(6000, ann)
	if !cross(ports[0], listenUDP(ann, 6000), cone.Router.Addr, 6000, Patience).IsValid() {
		t.Error("a forwarded port is closed")
	}
	cone.Renumber()
	samePort(cone, listenUDP(cone.Home(Cone).Machine(), 0))
}

func TestLabRouterMapsAPort(t *testing.T) {
	t.Parallel()
	internet := New(t).Internet()
	home := internet.Home(Cone, Conditions{})
	ann := listenUDP(home.Machine(), 7777)
	internet.Home(Cone, Conditions{}).MapPorts(PortMapping{UPnP: true})
	daemon := home.MapPorts(PortMapping{NATPMP: true})
	mapUDP7777 := []byte{0, 1, 0, 0, 0x1e, 0x61, 0x1e, 0x61, 0, 0, 1, 0} // RFC 6886, section 3.3
	_, _ = ann.WriteToUDPAddrPort(mapUDP7777, netip.AddrPortFrom(home.lanAddr(1), 5351))
	_ = ann.SetReadDeadline(time.Now().Add(Patience))
	_, err := ann.Read(make([]byte, mtu))
	if err != nil || !cross(listenUDP(internet.Server(), 0), ann, home.Router.Addr, 7777, Patience).IsValid() {
		t.Errorf("the port is closed (%v):\n%s", err, daemon.Stderr())
	}
}

var greeter = NewFunc("greeter", func(args []string) error {
	return http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, args[0], r.RemoteAddr)
	}))
})

func TestLabRunsFunctionsAndChromiumOnMachines(t *testing.T) {
	t.Parallel()
	l := New(t)
	server, player, _ := l.Pair(Conditions{})
	server.Call(greeter, "hello ")
	poll.Within(Patience, func() bool {
		conn, err := player.Dial(t.Context(), "tcp", "10.0.0.1:80")
		return err == nil && conn.Close() == nil
	})
	tab := player.Chromium()
	l.Check(chromedp.Do(tab, chromedp.Navigate("http://10.0.0.1/")))
	if text, err := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText")); !strings.HasPrefix(text, "hello 10.0.0.2:") {
		t.Errorf("the page says %q (%v)", text, err)
	}
}

func TestLabRunReturnsTheFailureAndCleansUp(t *testing.T) {
	t.Parallel()
	var sleeper *clitest.Process
	err := Run(func(l *Lab) error {
		sleeper = l.Machine().Start(clitest.Game{Path: "sleep"}, "600")
		l.Check(errors.New("broken"))
		return nil
	})
	if fmt.Sprint(err) != "broken" || sleeper.Exit() != -1 {
		t.Errorf("returned %v", err)
	}
}
