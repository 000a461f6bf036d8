// Command bench measures the game and prints the tables of docs/performance.md.
// Run it inside the module, on Linux, with nothing else running:
//
//	go run ./debug/bench
//
// All of its traffic goes over loopback, to hosts that it starts itself.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/hindsight/game/cli/clitest"
)

// bench is one run.
type bench struct {
	game     clitest.Game
	bigWorld clitest.Game
	ackers   clitest.Game
	root     string // of the module
	dir      string // for scratch files
	duration time.Duration
	warmUp   time.Duration
	rows     *regexp.Regexp
	soakFor  time.Duration

	peer bool // Colyseus is measured too
	runs int
}

// section is one table.
type section struct {
	name, title string
	run         func(*bench, context.Context) error
}

var sections = []section{
	{"bytes", "Bytes", (*bench).bytes},
	{"cpu", "CPU and memory", (*bench).cpu},
	{"most", "The most clients", (*bench).most},
	{"scale", "Ten times the entities", (*bench).scale},
	{"links", "Smoothness on simulated time", (*bench).links},
	{"sockets", "Smoothness over real sockets", (*bench).sockets},
	{"junk", "Junk traffic", (*bench).junk},
	{"soak", "Soak", (*bench).soak},
}

func main() {
	var b bench
	tables := flag.String("tables", "bytes,cpu,scale,links,sockets,junk", "the tables to print; there is also \"most\"")
	rows := flag.String("rows", "", "measure only the rows whose first cell matches this `regexp`")
	flag.DurationVar(&b.duration, "duration", 30*time.Second, "how long each row is measured; on simulated time, ten times that")
	flag.DurationVar(&b.warmUp, "warm-up", 3*time.Second, "how long each row runs before it is measured")
	flag.BoolVar(&b.peer, "colyseus", false, "also measure Colyseus, which npm installs in debug/bench/colyseus; needs Node.js 22")
	flag.IntVar(&b.runs, "runs", 1, "in the table \"cpu\", measure each row this many times in turn with the peer, and give medians")
	flag.DurationVar(&b.soakFor, "soak", 0, "run nothing but a soak of this length, such as 10m")
	flag.Parse()

	chosen := strings.Split(*tables, ",")
	if b.soakFor > 0 {
		chosen = []string{"soak"}
	}
	var err error
	if b.rows, err = regexp.Compile(*rows); err == nil {
		err = b.run(chosen)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(chosen []string) (err error) {
	if runtime.GOOS != "linux" {
		return errors.New("it reads /proc, so it needs Linux")
	}
	if b.duration < time.Second || b.runs < 1 {
		return errors.New("-duration must be at least 1s, and -runs at least 1")
	}
	var todo []section
	for _, name := range chosen {
		i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if i < 0 {
			return fmt.Errorf("there is no table %q: see -h", name)
		}
		todo = append(todo, sections[i])
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "hindsight-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if err := b.prepare(ctx); err != nil {
		return err
	}

	fmt.Printf("%s, %d cores, %s. Load before the run: %s. Each row: %v.\n",
		procValue("/proc/cpuinfo", `model name\s*: (.*)`), runtime.NumCPU(), runtime.Version(),
		procValue("/proc/loadavg", `(\S+)`), b.duration)
	for _, s := range todo {
		fmt.Printf("\n## %s\n\n", s.title)
		// A table that fails ends there, and the others still run.
		if failed := s.run(b, ctx); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.name, failed))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return err
}

// prepare builds and installs all that is to be measured.
func (b *bench) prepare(ctx context.Context) error {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("run it inside the module: %w", err)
	}
	b.root = strings.TrimSpace(string(root))
	b.bigWorld.Path, b.ackers.Path = filepath.Join(b.dir, "bigworld"), filepath.Join(b.dir, "ackers")
	if err := runIn(ctx, b.root, "env", "CGO_ENABLED=0", "go", "build", "-o", b.dir, "./debug/bench/bigworld", "./netcode/internal/simtest/ackers"); err != nil {
		return err
	}
	if b.game, err = clitest.Build(b.dir); err == nil && b.peer {
		err = runIn(ctx, b.peerDir(), "npm", "ci", "--no-audit", "--no-fund")
	}
	return err
}

func runIn(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

// header begins a Markdown table.
func header(cells ...string) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func mebibytes(bytes float64) string { return fmt.Sprintf("%.1f MiB", bytes/(1<<20)) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
