package relay

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/turn/v5"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/socket"
)

const patience = 30 * time.Second

var loopback = netip.MustParseAddr("127.0.0.1")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a relay on loopback, with a UDP and a TCP port.
type rig struct {
	*Relay
	t         *testing.T
	udp, tcp  net.Addr
	shortcuts *atomic.Int64 // packets that pion did not see
}

func newRig(t *testing.T, limits Limits) rig {
	r := must(New(limits))
	port, listener := must(socket.Listen("127.0.0.1:0", socket.Options{})), must(net.Listen("tcp", "127.0.0.1:0"))
	port.Serve(func([]byte, socket.Path) bool { return false })
	shortcuts := new(atomic.Int64)
	err := r.ServeUDP(func(forward Forwarder) net.PacketConn {
		return port.ShareForwarding(func(b []byte, from netip.AddrPort) (to netip.AddrPort, taken bool) {
			if to, taken = forward(b, from); taken {
				shortcuts.Add(1)
			}
			return to, taken
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	web := &http.Server{Handler: http.NotFoundHandler()}
	go func() { _ = web.Serve(r.Share(listener)) }()
	t.Cleanup(func() { _, _, _ = web.Close(), r.Close(), port.Close() })
	return rig{r, t, net.UDPAddrFromAddrPort(port.Addr()), listener.Addr(), shortcuts}
}

var roomy = Limits{Players: 8, Rate: 1 << 20}

func (r rig) client(ticket signal.Ticket) *turn.Client {
	conn := must(net.ListenPacket("udp", "127.0.0.1:0"))
	client := must(turn.NewClient(&turn.ClientConfig{
		Conn: conn, TURNServerAddr: r.udp.String(), Username: ticket.Username, Password: ticket.Password, LoggerFactory: Quiet,
	}))
	if err := client.Listen(); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { client.Close(); _ = conn.Close() })
	return client
}

// allocate returns an allocation that has let in the relay's other addresses.
func (r rig) allocate(ticket signal.Ticket) net.PacketConn {
	conn := must(r.client(ticket).Allocate())
	r.t.Cleanup(func() { _ = conn.Close() })
	must(conn.WriteTo([]byte("a packet to nobody"), relayed(9)))
	return conn
}

func (r rig) session() (player, host net.PacketConn) {
	playerTicket, hostTicket, _ := r.Tickets(loopback)
	return r.allocate(playerTicket), r.allocate(hostTicket)
}

func read(conn net.PacketConn) string {
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	b := make([]byte, 1500)
	n, _, _ := conn.ReadFrom(b)
	return string(b[:n])
}

func TestPacketsGoOnlyToTheOtherEndOfTheirSession(t *testing.T) {
	r := newRig(t, roomy)
	ann, annsHost := r.session()
	bob, bobsHost := r.session()
	must(ann.WriteTo([]byte("Ann's, to the address of Bob's host"), bobsHost.LocalAddr()))
	must(bob.WriteTo([]byte("Bob's, to his own host"), bobsHost.LocalAddr()))
	if first, second := read(annsHost), read(bobsHost); !strings.HasPrefix(first, "Ann's") || !strings.HasPrefix(second, "Bob's") {
		t.Errorf("the hosts got %q and %q", first, second)
	}
}

func TestNoRealAddressIsPermitted(t *testing.T) {
	r := newRig(t, roomy)
	bystander := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer bystander.Close()
	player, _ := r.session()
	if _, err := player.WriteTo([]byte("a packet to a bystander"), bystander.LocalAddr()); err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("got %v, want the status 403", err)
	}
}

func TestCredentialsMustBeRightAndFresh(t *testing.T) {
	r := newRig(t, roomy)
	player, host, _ := r.Tickets(loopback)
	if _, err := r.client(signal.Ticket{Username: player.Username, Password: host.Password}).Allocate(); err == nil {
		t.Error("a wrong password got an address")
	}
	r.sweep(time.Now().Add(ticketLifetime + time.Second))
	if _, err := r.client(player).Allocate(); err == nil {
		t.Error("an expired ticket got an address")
	}
}

func TestAFullRelayHasRoomAgainWhenAPlayerLeaves(t *testing.T) {
	r := newRig(t, Limits{Players: 1, Rate: 1 << 20})
	_, first := r.session()
	_, host, _ := r.Tickets(loopback)
	if _, err := r.client(host).Allocate(); err == nil || r.Refused.Load() != 1 {
		t.Errorf("the second host: %v, and %d refusals", err, r.Refused.Load())
	}
	_ = first.Close()
	for deadline := time.Now().Add(patience); r.Players() > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	r.allocate(host)
}

func TestBytesBeyondTheRateAreDropped(t *testing.T) {
	for _, byShortcut := range []bool{false, true} {
		r := newRig(t, Limits{Players: 1, Rate: 1000})
		player, host := r.session()
		if byShortcut {
			r.bindChannels(player, host)
		}
		must(player.WriteTo(make([]byte, 1001), host.LocalAddr()))
		must(player.WriteTo([]byte("a packet within the rate"), host.LocalAddr()))
		if got := read(host); got != "a packet within the rate" || r.Dropped.Load() != 1 {
			t.Errorf("the host got %d bytes, and %d packets were dropped", len(got), r.Dropped.Load())
		}
	}
}

// bindChannels has two ends talk until their packets take the shortcut.
func (r rig) bindChannels(player, host net.PacketConn) {
	for before := r.shortcuts.Load(); r.shortcuts.Load() < before+2; time.Sleep(50 * time.Millisecond) {
		must(player.WriteTo([]byte("a player's greeting"), host.LocalAddr()))
		must(host.WriteTo([]byte("the host's greeting"), player.LocalAddr()))
		if up, down := read(host), read(player); up != "a player's greeting" || down != "the host's greeting" {
			r.t.Fatalf("the host got %q, and the player %q", up, down)
		}
	}
}

func TestTheShortcutEndsWithAnAllocation(t *testing.T) {
	r := newRig(t, roomy)
	player, host := r.session()
	r.bindChannels(player, host)
	_ = host.Close()
	for deadline := time.Now().Add(patience); r.Players() > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	before := r.Bytes.Load()
	must(player.WriteTo([]byte("a packet to a host that has gone"), host.LocalAddr()))
	r.session() // its round trips come after that packet
	if passed := r.Bytes.Load() - before; passed != 0 {
		t.Errorf("%d bytes were passed on", passed)
	}
}

func FuzzShortcut(f *testing.F) {
	r := must(New(roomy))
	f.Cleanup(func() { _ = r.Close() })
	player, host, _ := r.Tickets(loopback)
	from, to := must(r.allocate(player.Username)), must(r.allocate(host.Username))
	sender, receiver := netip.AddrPortFrom(loopback, 1), netip.AddrPortFrom(loopback, 2)
	s := newShortcut(r)
	s.channelCreated(net.UDPAddrFromAddrPort(sender), nil, "", player.Username, "", from.addr, to.addr, 0x4000)
	s.channelCreated(net.UDPAddrFromAddrPort(receiver), nil, "", host.Username, "", to.addr, from.addr, 0x4001)
	for _, seed := range []string{"\x40\x00\x00\x02hi", "\x40\x00\x00\x09hi", "\x40\x00\x00\x00uncounted", "\x40\x02\x00\x00", "\x40"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		before := r.Bytes.Load()
		if next, _ := s.forward(b, sender); next.IsValid() {
			if uncounted := len(b) - int(r.Bytes.Load()-before); next != receiver || b[1] != 1 || uncounted < channelHeader || uncounted > channelHeader+3 {
				t.Errorf("%q goes to %v, with %d bytes uncounted", b, next, uncounted)
			}
		}
	})
}

// coturn runs one of its client tools against a port of the relay.
func coturn(t *testing.T, tool string, port net.Addr, args ...string) string {
	if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") == "" {
		t.Skip("coturn is not installed")
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	args = append(args, "-p", strconv.Itoa(int(netip.MustParseAddrPort(port.String()).Port())), loopback.String())
	out, err := exec.CommandContext(ctx, tool, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, out)
	}
	return string(out)
}

func TestCoturnLearnsItsAddress(t *testing.T) {
	if out := coturn(t, "turnutils_stunclient", newRig(t, roomy).udp); !strings.Contains(out, "reflexive addr: 127.0.0.1:") {
		t.Error(out)
	}
}

func TestCoturnGetsItsPacketsEchoed(t *testing.T) {
	for name, flags := range map[string][]string{"UDP channels": {}, "UDP indications": {"-s"}, "TCP channels": {"-t"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, roomy)
			player, hostTicket, _ := r.Tickets(loopback)
			host := r.allocate(hostTicket)
			go func() {
				b := make([]byte, 1500)
				for n, from, err := host.ReadFrom(b); err == nil; n, from, err = host.ReadFrom(b) {
					_, _ = host.WriteTo(b[:n], from)
				}
			}()
			port := r.udp
			if strings.HasPrefix(name, "TCP") {
				port = r.tcp
			}
			out := coturn(t, "turnutils_uclient", port, append(flags, "-c", "-n", "5", "-u", player.Username, "-w", player.Password,
				"-e", Addr.String(), "-r", strconv.Itoa(hostPorts))...)
			if !strings.Contains(out, "tot_send_msgs=5, tot_recv_msgs=5") {
				t.Error(out)
			}
		})
	}
}

func TestOnlyAConnectionWithAnAllocationStaysOpen(t *testing.T) {
	r := newRig(t, roomy)
	r.streams.grace = 2 * time.Second
	playerTicket, hostTicket, _ := r.Tickets(loopback)
	conn := must(net.Dial("tcp", r.tcp.String()))
	defer conn.Close()
	client := must(turn.NewClient(&turn.ClientConfig{
		Conn: turn.NewSTUNConn(conn), TURNServerAddr: r.tcp.String(), Username: playerTicket.Username, Password: playerTicket.Password, LoggerFactory: Quiet,
	}))
	defer client.Close()
	if err := client.Listen(); err != nil {
		t.Fatal(err)
	}
	player, host := must(client.Allocate()), r.allocate(hostTicket)
	defer player.Close()

	dripping := must(net.Dial("tcp", r.tcp.String()))
	defer dripping.Close()
	must(dripping.Write([]byte{0, 1, 0xff}))
	poll.Until(t, "the end of a connection that sends byte by byte", func() bool {
		_, err := dripping.Write([]byte{0})
		return err != nil
	})
	if must(player.WriteTo([]byte("still here, after that"), host.LocalAddr())); read(host) != "still here, after that" {
		t.Error("the connection with an allocation was closed too")
	}
}
