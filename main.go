// Command game is Hindsight: a multiplayer game whose players see a smooth past
// rather than a guessed present. Run it with -h for its flags.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"example.com/hindsight/game/cli"
	"example.com/hindsight/scenes"
)

func main() {
	os.Exit(cli.Run(untilSignal(), cli.Program{
		Args: os.Args[1:], Getenv: os.Getenv, Stdout: os.Stdout, Stderr: os.Stderr,
		Scenes: scenes.All(), DefaultScene: scenes.Default, FindScene: scenes.Find,
	}))
}

// untilSignal returns a context that the first SIGINT, SIGTERM or SIGHUP ends, for
// a clean exit. After that, SIGINT and SIGTERM kill.
func untilSignal() context.Context {
	// Go would end the process when the reader of its log goes away.
	signal.Ignore(syscall.SIGPIPE)

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
		// A closing terminal sends two. This keeps the second from killing.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx
}
