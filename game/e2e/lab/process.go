//go:build lab && linux

package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/chromedp/chromedp"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/netcode"
)

// Game returns the executable of this checkout, which is built once for all labs.
func (l *Lab) Game() clitest.Game {
	l.t.Helper()
	game, err := buildGame()
	l.Check(err)
	return game
}

var buildGame = sync.OnceValues(func() (game clitest.Game, err error) {
	err = Outside(func() error {
		game, err = clitest.Build(os.Getenv(envDir))
		return err
	})
	return game, err
})

// Outside runs f in the user's own network, as [Machine.Do] does on a machine. It is for
// the go tool, which may have modules to download.
func Outside(f func() error) error {
	namespace, err := os.Open(os.Getenv(envOutside))
	if err != nil {
		return err
	}
	defer namespace.Close()
	return (&Machine{namespace: namespace}).Do(f)
}

// Start starts the game, or any other program, on the machine. It is killed when the
// test ends, or the test's process does. Its settings folder starts empty.
func (m *Machine) Start(program clitest.Game, args ...string) (p *clitest.Process) {
	m.lab.t.Helper()
	ctx, kill := context.WithCancel(context.Background())
	m.lab.t.Cleanup(kill)
	guard := clitest.Game{Path: "setpriv", Env: append([]string{"XDG_CONFIG_HOME=" + m.lab.tempDir()}, program.Env...)}
	m.lab.Check(m.Do(func() (err error) {
		p, err = guard.Start(ctx, append([]string{"--pdeathsig", "KILL", program.Path}, args...)...)
		return err
	}))
	m.lab.t.Cleanup(func() { kill(); p.Exit() })
	return p
}

// Host starts the game with -host and args on the default port, and waits until it
// answers. The host's own requests, such as for /status, cross no link.
func (m *Machine) Host(game clitest.Game, args ...string) *clitest.Host {
	m.lab.t.Helper()
	addr := fmt.Sprintf("127.0.0.1:%d", netcode.DefaultPort)
	if m.Addr.IsValid() {
		addr = fmt.Sprintf("%v:%d", m.Addr, netcode.DefaultPort)
	}
	host := &clitest.Host{Process: m.Start(game, append([]string{"-host"}, args...)...), Addr: addr, URL: "http://" + addr + "/", Client: m.HTTP()}
	if !poll.Within(Patience, func() bool { _, err := host.Get("status"); return err == nil }) {
		m.lab.t.Fatalf("the host does not answer:\n%s", host.Stderr())
	}
	return host
}

// Func is a Go function that can run as a process of its own.
type Func struct{ name string }

var funcs = map[string]func(args []string) error{}

// NewFunc registers f under a name of its own. Call it for a package-level variable, so
// that every process of the executable knows f.
func NewFunc(name string, f func(args []string) error) Func {
	if funcs[name] != nil {
		panic("lab: two functions are named " + name)
	}
	funcs[name] = f
	return Func{name}
}

// Call starts a process on the machine that runs f, and exits with 1 if f fails.
func (m *Machine) Call(f Func, args ...string) *clitest.Process {
	m.lab.t.Helper()
	self, err := os.Executable()
	m.lab.Check(err)
	return m.Start(clitest.Game{Path: self, Env: []string{envFunc + "=" + f.name}}, args...)
}

// Chromium starts a headless browser on the machine, and returns its tab for chromedp.
// It is driven through a pipe, so no link delays or counts the driving.
func (m *Machine) Chromium(options ...chromedp.ExecAllocatorOption) context.Context {
	m.lab.t.Helper()
	allocator, stop := chromedp.NewExecAllocator(context.Background(), slices.Concat(
		chromedp.DefaultExecAllocatorOptions[:],
		[]chromedp.ExecAllocatorOption{
			chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.WindowSize(800, 560),
			chromedp.NoSandbox, // it cannot start as root otherwise
			chromedp.Flag("mute-audio", true), chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
				cmd.Args = append([]string{"nsenter", "--net=" + m.path(), cmd.Path}, cmd.Args[1:]...)
				cmd.Path, cmd.Err = exec.LookPath("nsenter")
				cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
			}),
		},
		options,
	)...)
	tab, closeTab := chromedp.NewContext(allocator)
	m.lab.t.Cleanup(func() { closeTab(); stop() })
	m.lab.Check(chromedp.Do(tab))
	return tab
}

// tempDir returns a new folder, which goes when the program ends.
func (l *Lab) tempDir() string {
	l.t.Helper()
	dir, err := os.MkdirTemp(os.Getenv(envDir), "")
	l.Check(err)
	return dir
}

// tempFile returns the path of a new file that holds text.
func (l *Lab) tempFile(text string) string {
	l.t.Helper()
	path := filepath.Join(l.tempDir(), "file")
	l.Check(os.WriteFile(path, []byte(text), 0o600))
	return path
}
