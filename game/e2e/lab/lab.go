//go:build lab && linux

// Package lab builds networks out of Linux network namespaces, so that tests and
// benchmarks meet real packets, real queues and real routers:
//
//	l := lab.New(t)
//	server, player, link := l.Pair(lab.Conditions{Delay: 50 * time.Millisecond, Loss: 0.1})
//	host := server.Host(l.Game(), "-headless")
//	client := player.Start(l.Game(), "-join", host.Addr, "-headless", "-json")
//
// It needs root, iproute2 and, for routers, nftables. No namespace has a link to the
// outside, or a name: each lasts only while a process holds it, so a crash leaves
// nothing behind.
//
// The package exists only under the build tag lab and is no part of the module's API.
// It is not in a folder named internal because both game and debug use it.
package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// Patience bounds each wait. It is generous, since only a failure uses it up.
const Patience = 60 * time.Second

// The environment of the processes that the lab starts from its own executable.
const (
	envDir     = "HINDSIGHT_LAB_DIR"     // a folder that is removed at the end
	envOutside = "HINDSIGHT_LAB_OUTSIDE" // the path of the namespace that the user is in
	envFunc    = "HINDSIGHT_LAB_FUNC"    // the name of the Func to run
)

// Isolate must come first in main or TestMain. It runs the program again in a network
// namespace that has only loopback, and returns in that process alone. A socket that is
// opened outside every Machine by mistake then reaches nothing.
func Isolate() {
	var err error
	switch {
	case os.Getenv(envFunc) != "":
		err = funcs[os.Getenv(envFunc)](os.Args[1:])
	case os.Getenv(envDir) == "":
		err = runIsolated()
	default:
		if err = exec.Command("ip", "link", "set", "lo", "up").Run(); err == nil {
			return
		}
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
	syscall.Exit(0) // os.Exit(0) would count as a test that quit early
}

func runIsolated() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "hindsight-lab")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), envDir+"="+dir, fmt.Sprintf("%s=/proc/%d/ns/net", envOutside, os.Getpid()))
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("network namespaces need root: %w", err)
	}
	return cmd.Wait()
}

// T is the part of [testing.TB] that a Lab needs. [Run] serves programs that have none.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Lab owns machines, links and processes until its test ends. Whatever it cannot set
// up fails that test. Labs share nothing, so tests may run in parallel.
type Lab struct{ t T }

// New returns an empty lab.
func New(t T) *Lab {
	t.Helper()
	if os.Getenv(envDir) == "" {
		t.Fatalf("call lab.Isolate first, in main or TestMain")
	}
	return &Lab{t}
}

// Check fails the lab's test if there is an error.
func (l *Lab) Check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatalf("%v", err)
	}
}

// Run gives f a lab outside a test, and takes it down afterwards. The lab's first
// failure ends f, and is returned.
func Run(f func(*Lab) error) (err error) {
	var p program
	defer func() {
		for i := len(p.cleanups) - 1; i >= 0; i-- {
			p.cleanups[i]()
		}
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	return f(New(&p))
}

// program is the T of Run.
type program struct {
	mu       sync.Mutex
	cleanups []func()
}

type failure struct{ error }

func (*program) Helper() {}

func (*program) Fatalf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func (p *program) Cleanup(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleanups = append(p.cleanups, f)
}
