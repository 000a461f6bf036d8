package udp

import (
	"bytes"
	"slices"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

func TestATicksDatagramsShareOneWriteAndAllocateNothing(t *testing.T) {
	lobby, tap := new(linktest.Lobby), new(tap)
	var clients []*linktest.End
	listenTapped(t, tap, lobby, open)
	for range 5 {
		client, _ := lobby.Connect(t, tap.dialer(open))
		clients = append(clients, client)
	}
	var batch link.Batch
	before, snapshot := tap.batches.Load(), []byte("snapshot")
	for _, host := range lobby.Ends() {
		batch.Add(host.Link).SendDatagram(snapshot)
	}
	batch.Flush()
	if n := tap.batches.Load() - before; n != 1 {
		t.Errorf("%d writes", n)
	}
	for _, client := range clients {
		poll.Until(t, "the snapshot", func() bool { return len(client.Datagrams()) == 1 })
	}

	c := listenOn(t, void{}, nil, open).admitted()
	if n := testing.AllocsPerRun(1000, func() { batch.Add(c).SendDatagram(snapshot); batch.Flush() }); n > 0 || c.timer != nil {
		t.Errorf("%v allocations, timer %v", n, c.timer)
	}
}

func TestAShareGetsWhatIsNotTheGames(t *testing.T) {
	lobby, browser := new(linktest.Lobby), bind(t)
	l := listen(t, lobby, open)
	shared := l.Socket().Share()
	lobby.Connect(t, l.dialer(open))
	stunResponse := slices.Concat([]byte{1, 1, 0, 0}, []byte(stunCookie), make([]byte, 12))
	dtls := append([]byte{22, 0xfe, 0xfd}, make([]byte, wire.MaxPacket)...)
	b := make([]byte, 2*wire.MaxPacket)
	for _, sent := range [][]byte{stunResponse, dtls} {
		_, _ = browser.WriteToUDPAddrPort([]byte{channelDatagram, 1, 2, 3, 4, 5}, l.Addr())
		_, _ = browser.WriteToUDPAddrPort(sent, l.Addr())
		if n, _, err := shared.ReadFrom(b); err != nil || !bytes.Equal(b[:n], sent) {
			t.Fatalf("read %x, %v", b[:n], err)
		}
	}
}

func TestClientsThatJoinAndVanishDoNotPileUp(t *testing.T) {
	l := listenOn(t, void{}, nil, open)
	for range 10 * maxLingering {
		c := l.admitted()
		c.SendMessage([]byte("never acknowledged"))
		c.Close()
	}
	l.mu.RLock()
	defer l.mu.RUnlock()
	waiting := 0
	for _, c := range l.conns {
		if c.lingering.Err() == nil {
			waiting++
		}
	}
	if waiting > maxLingering {
		t.Errorf("%d closed connections wait for an ack", waiting)
	}
}
