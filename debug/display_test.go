package debug

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
)

// Pixels exist only within a running game, which a process has one of, on its
// main thread. So TestMain starts one when a test first asks for a frame, and the
// tests send it functions.
var (
	frames    = make(chan func(problem error))
	testsDone = make(chan struct{})
)

func TestMain(m *testing.M) {
	var status int
	go func() {
		defer close(testsDone)
		status = m.Run()
	}()
	select {
	case first := <-frames:
		game := &frameRunner{first}
		if err := game.run(); err != nil {
			for game.next != nil {
				game.next(err)
				game.await()
			}
		}
	case <-testsDone:
	}
	<-testsDone
	os.Exit(status)
}

// inFrame calls f within one frame of the game. f must not end the test.
func inFrame(tb testing.TB, f func()) {
	tb.Helper()
	done := make(chan error)
	frames <- func(problem error) {
		if problem == nil {
			f()
		}
		done <- problem
	}
	if err := <-done; err != nil && os.Getenv("CI") != "" {
		tb.Fatal("no display:", err)
	} else if err != nil {
		tb.Skip("no display:", err)
	}
}

type frameRunner struct{ next func(problem error) }

func (g *frameRunner) await() {
	select {
	case g.next = <-frames:
	case <-testsDone:
		g.next = nil
	}
}

func (g *frameRunner) Update() error {
	g.next(nil)
	if g.await(); g.next == nil {
		return ebiten.Termination
	}
	return nil
}

func (*frameRunner) Draw(*ebiten.Image)         {}
func (*frameRunner) Layout(int, int) (int, int) { return 16, 16 }

func (g *frameRunner) run() error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		// Xvfb prints the display that it picked, and ends with its last client.
		xvfb := exec.Command("Xvfb", "-displayfd", "1", "-terminate", "-nolisten", "tcp")
		out, err := xvfb.StdoutPipe()
		if err != nil {
			return err
		}
		if err := xvfb.Start(); err != nil {
			return err
		}
		defer func() {
			_ = xvfb.Process.Signal(os.Interrupt)
			_ = xvfb.Wait()
		}()
		number, err := bufio.NewReader(out).ReadString('\n')
		if err != nil {
			return fmt.Errorf("no word from Xvfb: %w", err)
		}
		if err := os.Setenv("DISPLAY", ":"+strings.TrimSpace(number)); err != nil {
			return err
		}
	}
	ebiten.SetWindowSize(16, 16)
	ebiten.SetWindowVisible(false)
	ebiten.SetTPS(ebiten.SyncWithFPS)
	return ebiten.RunGame(g)
}
