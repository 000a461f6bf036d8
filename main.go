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
	// The first signal leaves cleanly. A second one kills.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)

	os.Exit(cli.Run(ctx, cli.Program{
		Args: os.Args[1:], Getenv: os.Getenv, Stdout: os.Stdout, Stderr: os.Stderr,
		Scenes: scenes.All(), DefaultScene: scenes.Default, FindScene: scenes.Find,
	}))
}
