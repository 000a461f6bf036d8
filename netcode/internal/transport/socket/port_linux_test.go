package socket

import (
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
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
	var heard atomic.Int64
	s, client := listen(t, Options{}, func([]byte, Path) bool { return heard.Add(1) > 0 }), bind(t)
	waiter := s.port.(*batchPort).waiter
	for _, busy := range []bool{true, false, true} {
		poll.Until(t, "the pace to change", func() bool {
			burst := 2*readBatch + 1
			if !busy {
				burst = 1
				time.Sleep(busyPeriod / 4)
			}
			want := heard.Load() + int64(burst)
			for range burst {
				_, _ = client.WriteToUDPAddrPort([]byte("input"), s.Addr())
			}
			poll.Until(t, "the datagrams", func() bool { return heard.Load() >= want })
			waiter.mu.Lock()
			defer waiter.mu.Unlock()
			return (waiter.watched == nil) == busy
		})
	}
}

func TestThePortAllocatesNothingAndSkipsABadPacket(t *testing.T) {
	c := bind(t)
	self := Path{Remote: AddrPort(c.LocalAddr()), Local: loopback}
	p, err := hostPort(c, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	unreachable := Path{Remote: netip.AddrPortFrom(loopback, 0)}
	packets, got := []Packet{{[]byte("lost"), unreachable}, {[]byte("input"), self}}, 0
	deliver := func(b []byte, from Path) {
		if string(b) == "input" && from.Remote == self.Remote {
			got++
		}
	}
	const runs = 50
	allocations := testing.AllocsPerRun(runs, func() {
		p.(*batchPort).pace.current = 1000 // busy
		if sent := p.Write(packets); sent != len("input") {
			t.Fatalf("%d bytes left", sent)
		}
		_ = p.Read(deliver)
	})
	if allocations > 0 || got < runs {
		t.Errorf("%v allocations a round, %d packets", allocations, got)
	}
}

func TestABufferThatTheSystemHasCappedIsNamedWhenItOverflows(t *testing.T) {
	c, client := bind(t), bind(t)
	addr := AddrPort(c.LocalAddr())
	_ = c.SetReadBuffer(8 << 10) // as if net.core.rmem_max were that
	var warning string
	p, err := hostPort(c, func(message string, args ...any) { warning = fmt.Sprintln(message, args) })
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	for _, burst := range []int{1, 100, 1} { // a packet tells of the drops before it
		if warning != "" {
			t.Fatalf("warned too soon: %s", warning)
		}
		for range burst {
			_, _ = client.WriteToUDPAddrPort(make([]byte, 1000), addr)
		}
		_ = p.Read(func([]byte, Path) {})
	}
	if !strings.Contains(warning, "8192") || !strings.Contains(warning, "net.core.rmem_max=4194304") {
		t.Errorf("the warning is %q", warning)
	}
}
