// Package clitest drives the executable as real processes on loopback, for the
// end-to-end tests and the benchmarks.
package clitest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hindsight/debug/poll"
)

// patience bounds each wait. It is generous, since only a failure uses it up.
const patience = 30 * time.Second

// Game is a built executable.
type Game struct {
	Path string
	// Env is added to the environment of its processes, which have no display.
	Env []string
}

// Build compiles the game into dir. It must run inside the module.
func Build(dir string, flags ...string) (Game, error) {
	path := filepath.Join(dir, "game")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	build := exec.Command("go", slices.Concat([]string{"build", "-o", path}, flags, []string{"example.com/hindsight"})...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return Game{}, fmt.Errorf("cannot build the game: %w\n%s", err, out)
	}
	return Game{Path: path}, nil
}

// Process is a running game.
type Process struct {
	*os.Process
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// Start starts a process, which is killed when ctx ends.
func (g Game) Start(ctx context.Context, args ...string) (*Process, error) {
	p := &Process{cmd: exec.CommandContext(ctx, g.Path, args...), exited: make(chan struct{})}
	p.cmd.Env = slices.Concat(os.Environ(), []string{"DISPLAY=", "WAYLAND_DISPLAY=", "HINDSIGHT_PASSWORD="}, g.Env)
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.Process = p.cmd.Process
	go func() {
		_ = p.cmd.Wait() // Exit reports the status
		close(p.exited)
	}()
	return p, nil
}

// Stdout is what the process has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is what the process has logged so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// lastWords is the end of the log, for an error.
func (p *Process) lastWords() string {
	lines := slices.Collect(strings.Lines(p.Stderr()))
	return strings.Join(lines[max(0, len(lines)-10):], "")
}

// Exit waits for the process to end, and returns its status: -1 if it was killed.
func (p *Process) Exit() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Stop interrupts the process as Ctrl-C does, and fails unless it then exits with 0.
func (p *Process) Stop() error {
	_ = p.Signal(os.Interrupt) // it may have ended by itself
	defer time.AfterFunc(patience, func() { _ = p.Kill() }).Stop()
	if status := p.Exit(); status != 0 {
		return fmt.Errorf("game %s exited with %d:\n%s", strings.Join(p.cmd.Args[1:], " "), status, p.lastWords())
	}
	return nil
}

// Await waits for the log to match a pattern, and returns the match and its groups.
func (p *Process) Await(pattern string) ([]string, error) {
	wanted := regexp.MustCompile(pattern)
	poll.Within(patience, func() bool {
		select {
		case <-p.exited:
			return true
		default:
			return wanted.MatchString(p.Stderr())
		}
	})
	if match := wanted.FindStringSubmatch(p.Stderr()); match != nil {
		return match, nil
	}
	return nil, fmt.Errorf("game %s did not log %q:\n%s", strings.Join(p.cmd.Args[1:], " "), pattern, p.lastWords())
}

// output is a buffer that can be read while a process writes it.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(b)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}
