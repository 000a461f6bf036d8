package udp

import (
	"net/netip"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/linktest"
)

func TestOnlyABusyHostGathersAndNeverABufferful(t *testing.T) {
	var p pace
	now := time.Now()
	for _, phase := range []struct {
		name        string
		perMilli    float64 // packets
		least, most time.Duration
	}{
		{"four players", 0.24, 0, 0},
		{"ten players", 0.6, maxGather, maxGather},
		{"2,000 players", 120, 500 * time.Microsecond, 600 * time.Microsecond},
		{"ten players again", 0.6, maxGather, maxGather},
		{"nobody", 0, 0, 0},
	} {
		var got time.Duration
		for ms := range 1000 {
			now = now.Add(time.Millisecond)
			got = p.gather(now)
			p.current += int(float64(ms+1)*phase.perMilli) - int(float64(ms)*phase.perMilli)
		}
		if got < phase.least || got > phase.most {
			t.Errorf("%s: gathers for %v", phase.name, got)
		}
	}
}

func TestAHostHearsEveryPacketWhetherBusyOrNot(t *testing.T) {
	lobby := new(linktest.Lobby)
	l := listen(t, lobby, open)
	client, host := lobby.Connect(t, l.dialer(open))
	waiter := l.socket.port.(*batchPort).waiter
	for _, busy := range []bool{true, false, true} {
		poll.Until(t, "the pace to change", func() bool {
			burst := 2*readBatch + 1
			if !busy {
				burst = 1
				time.Sleep(busyPeriod / 4)
			}
			want := len(host.Datagrams()) + burst
			for range burst {
				client.SendDatagram([]byte("input"))
			}
			poll.Until(t, "the datagrams", func() bool { return len(host.Datagrams()) >= want })
			waiter.mu.Lock()
			defer waiter.mu.Unlock()
			return (waiter.watched == nil) == busy
		})
	}
}

func TestThePortAllocatesNothingAndSkipsABadPacket(t *testing.T) {
	c := bind(t)
	self := path{remote: localAddr(c), local: somebody.Addr()}
	p, err := hostPort(c)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	unreachable := path{remote: netip.AddrPortFrom(somebody.Addr(), 0)}
	packets, got := []packet{{[]byte("lost"), unreachable}, {[]byte("input"), self}}, 0
	deliver := func(b []byte, from path) {
		if string(b) == "input" && from.remote == self.remote {
			got++
		}
	}
	const runs = 50
	allocations := testing.AllocsPerRun(runs, func() {
		p.(*batchPort).pace.current = 1000 // busy
		if sent := p.write(packets); sent != len("input") {
			t.Fatalf("%d bytes left", sent)
		}
		_ = p.read(deliver)
	})
	if allocations > 0 || got < runs {
		t.Errorf("%v allocations a round, %d packets", allocations, got)
	}
}
