// Package cli is the command line: it reads the flags, starts what they ask for,
// and turns the outcome into a message and an exit status.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"example.com/hindsight/game/internal/spool"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// The exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// release is set by the packaging command, through the linker.
var release string

// Program is what a run takes from outside.
type Program struct {
	Args           []string // without the executable's name
	Getenv         func(string) string
	Stdout, Stderr io.Writer

	Scenes       []scene.Scene
	DefaultScene string
	FindScene    func(name string) (scene.Scene, bool)
}

// Run does what the arguments say, until that or ctx ends, and returns the exit
// status. Call it from the main goroutine, which a window needs.
func Run(ctx context.Context, program Program) int {
	say := func(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }
	o, err := parse(program)
	switch {
	case errors.Is(err, flag.ErrHelp):
		say(program.Stdout, "%s", usage(program))
		return exitDone
	case err != nil:
		say(program.Stderr, "game: %v\nRun game -h for the flags and some examples.\n", err)
		return exitUsage
	case o.version:
		say(program.Stdout, "Hindsight %s, protocol %d, %s %s/%s\n",
			version(), netcode.ProtocolVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return exitDone
	}
	stderr := program.Stderr
	if o.headless || o.hub {
		ctx, stderr = ensureConsole(ctx, stderr)
	}
	log := spool.NewLog(stderr)
	defer func() { _ = log.Close() }() // a blocked log cannot be told that it is
	if err := execute(ctx, o, program.Stdout, log); err != nil {
		if !errors.Is(err, errReported) {
			say(log, "game: %v\n", err)
		}
		return exitFailed
	}
	return exitDone
}

// errReported is a failure whose message has been printed already.
var errReported = errors.New("see above")

func version() string {
	var built string
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		built = info.Main.Version
	}
	return cmp.Or(release, built, "devel")
}
