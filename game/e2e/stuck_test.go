//go:build linux

package e2e_test

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
)

func TestAHostOutlivesItsLogAndSaysGoodbyeOnSIGHUP(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(reader, writer *os.File) error{
		"the reader is gone": func(reader, _ *os.File) error { return reader.Close() },
		"the pipe is full": func(_, writer *os.File) error {
			size, err := unix.FcntlInt(writer.Fd(), unix.F_SETPIPE_SZ, os.Getpagesize())
			if err == nil {
				_, err = writer.Write(make([]byte, size))
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reader, writer, err := os.Pipe()
			check(t, err)
			defer reader.Close()
			defer writer.Close()
			// env undoes a nohup that the tests may run under.
			host := exec.CommandContext(t.Context(), "env", "--default-signal=HUP",
				built.Path, "-host", "-headless", "-listen", "127.0.0.1:0", "-scene", "bounce")
			host.Stderr = writer
			check(t, host.Start())
			banner := bufio.NewScanner(reader)
			banner.Scan()
			banner.Scan()
			addr := regexp.MustCompile(`-join (\S+)`).FindStringSubmatch(banner.Text())[1]
			check(t, spoil(reader, writer))

			trace := scratch(t, "trace")
			player := join(t, addr, "-trace", trace)
			awaitTrace(t, trace, func(lines []clitest.Line) bool { return lines[len(lines)-1].Time > lines[0].Time+500 })
			check(t, host.Process.Signal(syscall.SIGHUP))
			check(t, host.Wait())
			wantExit(t, player, 0, "host left")
		})
	}
}

func TestABlockedTraceStopsNeitherTicksNorTheExit(t *testing.T) {
	t.Parallel()
	fifo := scratch(t, "trace")
	check(t, unix.Mkfifo(fifo, 0o600))
	unread, err := os.OpenFile(fifo, os.O_RDWR, 0)
	check(t, err)
	defer unread.Close()
	h := host(t, "-scene", "hello", "-entities", "10000", "-trace", fifo)
	if !poll.Within(patience, func() bool {
		metrics, _ := h.Metrics()
		return metrics["hindsight_trace_lines_dropped_total"] >= 3
	}) {
		t.Fatal("no tick was dropped from the trace")
	}
	check(t, h.Signal(os.Interrupt))
	wantExit(t, h.Process, 1, "(?s)losing lines.*trace is incomplete")
}

func TestARecordingThatFailsIsReportedWhilePlayGoesOn(t *testing.T) {
	t.Parallel()
	h := host(t, "-scene", "hello")
	// A limit on the size of files stands in for a full disk.
	p := startIn(t, clitest.Game{Path: "sh"}, "-c", `ulimit -f 1; exec "$@"`, "sh",
		built.Path, "-join", h.Addr, "-headless", "-record", scratch(t, "match.rec"))
	_, err := p.Await("WARN.*record.*file too large")
	check(t, err)
	check(t, h.AwaitPlayers(1))
	check(t, p.Signal(os.Interrupt))
	wantExit(t, p, 1, "game: .*file too large")
}
