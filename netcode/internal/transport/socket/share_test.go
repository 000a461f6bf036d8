package socket

import (
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var loopback = netip.MustParseAddr("127.0.0.1")

// bind returns a loopback socket that lasts until the end of the test.
func bind(t testing.TB) *net.UDPConn {
	t.Helper()
	c, err := net.ListenUDP("udp4", &net.UDPAddr{IP: loopback.AsSlice()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func listen(t testing.TB, options Options, handle Handler) *Socket {
	t.Helper()
	s, err := Listen("127.0.0.1:0", options)
	if err != nil {
		t.Fatal(err)
	}
	s.Serve(handle)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestAShareGetsWhatTheHandlerLeaves(t *testing.T) {
	s, peer := listen(t, Options{}, func(b []byte, _ Path) bool { return string(b) == "taken" }), bind(t)
	share, b := s.Share(), make([]byte, readSize)
	for _, sent := range []string{"taken", "left"} {
		_, _ = peer.WriteToUDPAddrPort([]byte(sent), s.Addr())
	}
	n, from, err := share.ReadFrom(b)
	if err != nil || string(b[:n]) != "left" {
		t.Fatalf("read %q, %v", b[:n], err)
	}
	_, _ = share.WriteTo([]byte("reply"), from)
	if n, source, _ := peer.ReadFromUDPAddrPort(b); string(b[:n]) != "reply" || source != s.Addr() {
		t.Errorf("got %q from %v", b[:n], source)
	}
	time.AfterFunc(time.Millisecond, func() { _ = share.SetDeadline(time.Now()) })
	if _, _, err := share.ReadFrom(b); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a deadline gives %v", err)
	}
	_ = errors.Join(share.SetDeadline(time.Time{}), s.Close())
	if _, _, err := share.ReadFrom(b); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a closed socket gives %v", err)
	}
}

// script is a Port whose reads fail as often as it is told, and which counts its writes.
type script struct {
	failures atomic.Int64
	writes   [][]Packet
}

func (p *script) Read(func([]byte, Path)) error {
	if p.failures.Add(-1) >= 0 {
		return syscall.EMSGSIZE
	}
	return net.ErrClosed
}

func (p *script) Write(packets []Packet) int {
	p.writes = append(p.writes, packets)
	return 0
}

func (p *script) Close() error { return nil }

func TestWhatAShareQueuesJoinsTheNextBatch(t *testing.T) {
	port := new(script)
	s := New(port, Options{})
	_, _ = s.Share().Queue([]byte("a browser's"), &net.UDPAddr{IP: loopback.AsSlice(), Port: 1})
	s.Queue([]byte("a desktop's"), Path{})
	if s.Flush(); len(port.writes) != 1 || len(port.writes[0]) != 2 {
		t.Errorf("wrote %v", port.writes)
	}
}

// Windows fails the read of each oversized packet.
func TestOnlyAHundredFailedReadsInARowCostAPause(t *testing.T) {
	for failures, want := range map[int64]time.Duration{failuresPerPause - 1: 0, 3 * failuresPerPause: 3 * failurePause} {
		synctest.Test(t, func(t *testing.T) {
			port, start := new(script), time.Now()
			port.failures.Store(failures)
			s := New(port, Options{})
			s.Serve(nil)
			if <-s.Ended(); time.Since(start) != want {
				t.Errorf("%d failures took %v", failures, time.Since(start))
			}
		})
	}
}

// lines is a log that waits for its reader.
type lines chan string

func (l lines) Write(b []byte) (int, error) {
	l <- string(b)
	return len(b), nil
}

func TestWarningsAreFewAndWaitForNoLogger(t *testing.T) {
	synctest.Test(t, func(*testing.T) {
		log := make(lines)
		s := New(new(script), Options{Logger: slog.New(slog.NewTextHandler(log, nil))})
		for range 2 {
			s.Warn("stuck")
			time.Sleep(2 * warnEvery)
			s.Warn("stuck")
			<-log
			synctest.Wait()
			s.Warn("stuck") // a line that nobody reads would fail the bubble
			time.Sleep(warnEvery)
		}
	})
}
