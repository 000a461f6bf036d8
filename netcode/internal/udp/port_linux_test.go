package udp

import (
	"net"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/linktest"
)

func TestOnlyABusyHostGathersAndNotInAFlood(t *testing.T) {
	var p pace
	var now time.Duration
	for _, phase := range []struct {
		name  string
		round int
		every time.Duration
		want  bool
	}{
		{"four players", 1, time.Second / 240, false},
		{"ten players", 5, gather, true},
		{"512 players", 245, gather, true},
		{"a flood", 500, gather, false},
		{"ten players again", 5, gather, true},
		{"nobody", 0, gather, false},
	} {
		var got bool
		for end := now + 2*floodLasts; now < end; now += phase.every {
			p.round = phase.round
			got = p.gathers(now)
		}
		if got != phase.want {
			t.Errorf("%s: gathers is %v", phase.name, got)
		}
	}
}

func TestAHostHearsEveryPacketWhetherBusyOrNot(t *testing.T) {
	lobby := new(linktest.Lobby)
	l := listen(t, lobby, Config{})
	if _, ok := l.socket.port.(*quietPort); !ok {
		t.Fatal("the socket was left with the poller")
	}
	client, host := lobby.Connect(t, l.dialer(Config{}))
	for range 2 {
		for end := time.Now().Add(2 * busyPeriod); time.Now().Before(end); {
			want := len(host.Datagrams()) + 10
			for range 10 {
				client.SendDatagram([]byte("input"))
			}
			linktest.Eventually(t, "the datagrams", func() bool { return len(host.Datagrams()) >= want })
		}
		time.Sleep(3 * busyPeriod) // it goes back to the bell
	}
}

func TestAPacketJustBeforeTheWaitIsNotMissed(t *testing.T) {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	self := localAddr(socket)
	p := hostPort(socket).(*quietPort)
	defer time.AfterFunc(20*time.Second, func() { _ = p.Close() }).Stop()
	defer p.Close()
	for range 2 { // the second time, the bell is on already
		if _, err := p.WriteToUDPAddrPort([]byte("input"), self); err != nil {
			t.Fatal(err)
		}
		time.Sleep(20 * time.Millisecond) // for the poller to hear the ring, in vain
		if err := p.bell.wait(); err != nil {
			t.Fatal("the reader slept on:", err)
		}
		if _, _, err := p.receive(make([]byte, 8)); err != nil {
			t.Fatal(err)
		}
	}
}
