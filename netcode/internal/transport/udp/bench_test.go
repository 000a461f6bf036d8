//go:build unix

package udp

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/linktest"
	"example.com/hindsight/netcode/internal/wire"
)

// BenchmarkHost measures the transport's share of a host's CPU and memory. An
// operation is one burst of snapshots in real time. The clients are in another
// process, and their input is spread evenly over the period.
func BenchmarkHost(b *testing.B) {
	for _, load := range []struct {
		clients, rate int
	}{{10, 60}, {64, 30}, {80, 30}, {512, 30}} {
		b.Run(fmt.Sprintf("%dx%dHz", load.clients, load.rate), func(b *testing.B) {
			lobby := new(counter)
			l := listen(b, lobby, open)
			before := linktest.Heap()
			clients := exec.CommandContext(b.Context(), os.Args[0], "-test.run=^TestBenchmarkClients$", "-test.timeout=10m")
			clients.Env = append(os.Environ(), fmt.Sprintf("UDP_CLIENTS=%s %d %d", l.Addr(), load.clients, load.rate))
			if err := clients.Start(); err != nil {
				b.Fatal(err)
			}
			b.Cleanup(func() { _ = clients.Wait() })
			poll.Until(b, "the clients", func() bool { return len(lobby.Ends()) == load.clients })

			snapshot := make([]byte, 160)
			var batch link.Batch
			tick := time.NewTicker(time.Second / time.Duration(load.rate))
			defer tick.Stop()
			cpu, received := cpuTime(b), lobby.datagrams.Load()
			for b.Loop() {
				<-tick.C
				for _, e := range lobby.Ends() {
					batch.Add(e.Link).SendDatagram(snapshot)
				}
				batch.Flush()
			}
			b.ReportMetric(100*(cpuTime(b)-cpu).Seconds()/b.Elapsed().Seconds(), "%core")
			b.ReportMetric(float64(lobby.datagrams.Load()-received)/float64(b.N), "inputs/op")
			b.ReportMetric((linktest.Heap()-before)/1000/float64(load.clients), "kB/client")
		})
	}
}

// BenchmarkJoins measures a thousand clients that dial at one moment, with both ends in this process.
func BenchmarkJoins(b *testing.B) {
	const clients = 1000
	for b.Loop() {
		lobby := new(linktest.Lobby)
		l := listen(b, lobby, open)
		for range clients {
			linktest.Dial(b, l.dialer(open)).SendMessage([]byte("hello"))
		}
		poll.Until(b, "the clients", func() bool { return len(lobby.Ends()) == clients })
		for _, host := range lobby.Ends() {
			host.AwaitMessages(b, 1)
		}
	}
}

// TestBenchmarkClients is the other process of BenchmarkHost.
func TestBenchmarkClients(t *testing.T) {
	var addr string
	var n, rate int
	if _, err := fmt.Sscanf(os.Getenv("UDP_CLIENTS"), "%s %d %d", &addr, &n, &rate); err != nil {
		t.Skip("only BenchmarkHost runs this")
	}
	var links []link.Link
	for range n {
		links = append(links, Dialer(addr, Config{})(new(counter)))
	}
	input := make([]byte, wire.PartSize)
	start, parent := time.Now(), os.Getppid()
	for i := 0; os.Getppid() == parent; i++ {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / time.Duration(n*rate))))
		links[i%n].SendDatagram(input)
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
