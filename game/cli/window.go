package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"example.com/hindsight/game"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// windowOptions are those of a window that opens on the menu.
func (r *run) windowOptions() game.Options {
	return game.Options{
		Client: r.client, Scenes: r.host.Scenes, Scene: r.host.Scene,
		StartHostVia: r.hostFromMenu, Via: r.host.Via, Open: r.open, OnForward: r.printForwarding,
		Overlay: r.overlay, Unattended: r.duration > 0,
		OnFrame: r.tracer.Frame, OnLeave: r.leave, Logger: r.logger, Warnings: r.warnings,
	}
}

func (r *run) hostFromMenu(name string, bots int, password string, via session.Via) (*session.Server, error) {
	options := r.host
	if name != options.Scene {
		options.Scene, options.Entities = name, 0
	}
	options.Company, options.Server.Password, options.Via = bots, password, via
	return r.startHost(options)
}

// openWindow runs a window for a mode that cannot do without one.
func (r *run) openWindow(ctx context.Context, options game.Options) error {
	err := game.Run(ctx, options)
	switch {
	case !errors.Is(err, game.ErrNoDisplay):
		return err
	case r.mode() == menu:
		return fmt.Errorf("%w; run game -host -headless for a dedicated server, or game -h for more", err)
	case r.mode() == replayWindow:
		return fmt.Errorf("%w; add -headless to replay without one", err)
	}
	return fmt.Errorf("%w; add -headless to join without one, or open the host's page in a browser", err)
}

// showFailure prints why the start failed, and shows it in a window if there is one.
// The run has failed unless the player goes on to another game from there.
func (r *run) showFailure(ctx context.Context, failure error) error {
	r.printf("game: %v\n", failure)
	options := r.windowOptions()
	options.Failure = failure
	if err := game.Run(ctx, options); !errors.Is(err, failure) && !errors.Is(err, game.ErrNoDisplay) {
		return err
	}
	return errReported
}

func (r *run) hostInWindow(ctx context.Context) error {
	hosting := r.host
	hosting.Company = r.bots
	server, err := r.startHost(hosting)
	if err != nil {
		return r.showFailure(ctx, err)
	}
	options := r.windowOptions()
	options.Host = server
	playing, stop := r.untilDrained(ctx, server)
	err = game.Run(playing, options)
	if stop(); !errors.Is(err, game.ErrNoDisplay) {
		return cmp.Or(err, server.Close())
	}
	r.logger.Warn("carrying on as a dedicated server; Ctrl-C stops it", "reason", err)
	if r.record != "" {
		r.logger.Warn("nothing is recorded, since the host has no player")
	}
	return r.serve(ctx, server)
}

func (r *run) joinInWindow(ctx context.Context) error {
	botOptions := netcode.ClientOptions{Room: r.client.Room, Password: r.client.Password}
	bots := r.remoteBots(botOptions)
	defer bots.Close()
	// They follow the player, so that they cannot take the last seat.
	follow := sync.OnceFunc(func() { bots.Add(r.bots) })

	options := r.windowOptions()
	options.Join = r.join
	options.OnFrame = func(frame scene.Frame) {
		follow()
		r.tracer.Frame(frame)
	}
	return r.openWindow(ctx, options)
}

func (r *run) replayInWindow(ctx context.Context) error {
	replay, err := r.openReplay()
	if err != nil {
		return r.showFailure(ctx, err)
	}
	options := r.windowOptions()
	options.Replay = replay.Replay
	return cmp.Or(r.openWindow(ctx, options), replay.Close())
}
