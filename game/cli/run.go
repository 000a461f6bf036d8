package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/spool"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// run is one execution of the program.
type run struct {
	*options
	stderr          io.Writer
	logger          *slog.Logger
	tracer          *session.Tracer
	warnings        chan error // for the window, if there is one
	recordingFailed bool       // and that has been told
	key             [32]byte   // of each host of this run, so that an invitation outlasts a game

	// For -json.
	server atomic.Pointer[session.Server] // the latest
	stats  *netcode.Stats                 // of the latest player, once it has left
	played bool                           // some player has had a snapshot
}

// maxWarnings is more than a run has kinds of warning, each of which comes once.
const maxWarnings = 8

// errDuration is the cause with which -duration ends a run.
var errDuration = errors.New("the duration is over")

func execute(ctx context.Context, o *options, stdout io.Writer, log *spool.Log) (err error) {
	began := time.Now()
	if o.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, o.duration, errDuration)
		defer cancel()
	}
	r := &run{options: o, stderr: log, logger: slog.New(log), warnings: make(chan error, maxWarnings)}
	rand.Read(r.key[:])
	r.host.Server.Logger, r.client.Logger = r.logger, r.logger
	if r.host.Server.Handover {
		r.client.Standby = session.Standby(r.host)
	}
	if hidden := hiddenInPassword(o.client.Password); hidden != "" && o.replay == "" {
		r.warn(fmt.Errorf("nobody can type the password (from -password or %s): it %s", passwordVariable, hidden))
	}

	if o.record != "" {
		finish, failed := r.startRecording()
		if failed != nil {
			return failed
		}
		defer func() { err = cmp.Or(err, finish()) }()
	}
	if o.trace != "" {
		finish, failed := r.startTrace(ctx)
		if failed != nil {
			return failed
		}
		defer func() { err = cmp.Or(err, finish()) }()
	}

	err = r.dispatch(ctx)
	if errors.Is(err, netcode.ErrHostLeft) || errors.Is(err, netcode.ErrEnded) {
		r.printf("game: %v\n", err)
		err = nil // the game is over, and nothing failed
	}
	if o.json && (err == nil || r.played) {
		err = cmp.Or(err, r.report(time.Since(began)).write(stdout))
	}
	return r.advise(err)
}

func (r *run) dispatch(ctx context.Context) error {
	switch r.mode() {
	case runsHub:
		return r.runHub(ctx)
	case dedicated:
		server, err := r.startHost(r.host)
		if err != nil {
			return err
		}
		return r.serve(ctx, server)
	case joinHeadless:
		return r.joinHeadless(ctx)
	case replayHeadless:
		return r.replayHeadless(ctx)
	case hostWindow:
		return r.hostInWindow(ctx)
	case joinWindow:
		return r.joinInWindow(ctx)
	case replayWindow:
		return r.replayInWindow(ctx)
	default:
		return r.openWindow(ctx, r.windowOptions())
	}
}

// advise adds the way out to a refusal, in terms of flags.
func (r *run) advise(err error) error {
	switch {
	case errors.Is(err, netcode.ErrPassword):
		return fmt.Errorf("%w (the password is taken from -password, or else from %s)", err, passwordVariable)
	case errors.Is(err, netcode.ErrFull) && r.client.Room != "":
		return fmt.Errorf("%w (without -room, you get the first free seat in any room)", err)
	}
	return err
}

func (r *run) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.stderr, format, args...) }

// startHost starts a server and prints how to reach it.
func (r *run) startHost(options session.HostOptions) (*session.Server, error) {
	options.Server.AlwaysOn, options.Server.Key = r.tracer != nil, r.key[:]
	server, err := session.Host(options)
	if err != nil {
		return nil, err
	}
	r.server.Store(server)

	text := fmt.Appendf(nil, "Hosting %s on port %d (UDP and TCP).\n", options.Scene, server.Addr().Port())
	for i, way := range server.Invitations() {
		where := "Or"
		if way.Loopback {
			where = "On this machine"
		} else if i == 0 {
			where = "From the network"
		}
		text = append(text, invitationLine(where, way)...)
	}
	switch {
	case options.Server.Password != "":
		text = append(text, "Players need the password.\n"...)
	case r.open && r.mode() != menu:
		text = append(text, "With -open and no -password, anyone on the internet can join.\n"...)
	case options.Via.URL != "" && !server.Addr().Addr().IsLoopback():
		text = append(text, "Without -password, anyone who can reach that port can join too, with no invitation.\n"...)
	}
	r.printf("%s", text)
	server.WatchHub(r.printHubInvitation)
	return server, nil
}

// printForwarding prints what the router made of -open.
func (r *run) printForwarding(way session.Invitation, err error) {
	if err != nil {
		r.printf("Not open to the internet: %v.\n", err)
		return
	}
	r.printf("%s", invitationLine("From the internet", way))
}

func invitationLine(where string, way session.Invitation) string {
	return fmt.Sprintf("  %-18s %s   or open   %s\n", where+":", way.Command, way.URL)
}

// serve runs a host without a player of its own.
func (r *run) serve(ctx context.Context, server *session.Server) error {
	server.TraceTicks(r.tracer)
	server.AddBots(r.bots)
	if r.open {
		server.Forward(r.printForwarding)
	}
	select {
	case <-ctx.Done():
		r.drainHost(ctx, server)
		r.logger.Info("shutting down", "reason", context.Cause(ctx))
	case <-server.Moved():
		r.logger.Info("shutting down", "reason", "this host was cut off, and a player has taken over")
	}
	return errors.Join(server.HandOver(), server.Close())
}

func (r *run) remoteBots(client netcode.ClientOptions) *session.Bots {
	return session.NewBots(r.join, session.BotOptions{Scenes: r.host.Scenes, Seed: r.host.Seed, Client: client, Logger: r.logger})
}

// joinHeadless runs an idle player, or bots. The first bot then stands for the
// process in its trace, its recording and its totals.
func (r *run) joinHeadless(ctx context.Context) (err error) {
	bots := r.remoteBots(r.client)
	var client *scene.Client
	steer := func(scene.Frame) {}
	if r.bots > 0 {
		client, steer, err = bots.JoinAsFirst(r.client.Record)
	} else {
		client, err = session.Join(r.join, r.client)
	}
	if err != nil {
		return err
	}

	if err = client.Wait(ctx); err == nil {
		r.logger.Info("joined", "host", session.Public(r.join))
		bots.Add(r.bots - 1)
		err = session.Watch(ctx, client, func(frame scene.Frame) {
			r.tracer.Frame(frame)
			r.checkRecording(client)
			steer(frame)
			if server := session.Inherited(client); server != nil && r.server.Swap(server) != server {
				r.logger.Info("hosting, since the host has gone", "port", server.Addr().Port())
			}
		})
	} else if errors.Is(context.Cause(ctx), errDuration) {
		err = fmt.Errorf("no answer from %s before -duration ran out: check the address, and that the host is running",
			session.Public(r.join))
	} else if ctx.Err() != nil {
		err = nil
	}
	if errors.Is(err, netcode.ErrKicked) && bots.Len() > 0 {
		err = nil
		bots.Wait(ctx)
	}
	r.leave(client.Stats())
	if server := session.Inherited(client); server != nil {
		defer func() { err = cmp.Or(err, server.HandOver(), server.Close()) }()
	}

	// Each may wait a while for its goodbye to be heard, so they wait together.
	closed := make(chan error)
	go func() { closed <- client.Close() }()
	bots.Close()
	return cmp.Or(<-closed, err)
}

func (r *run) leave(stats netcode.Stats) {
	r.stats, r.played = &stats, r.played || stats.Totals.Snapshots > 0
}

func (r *run) openReplay() (*session.Replay, error) {
	replay, err := session.OpenReplay(r.replay, r.client.Settings)
	if err == nil && replay.Warning() != nil {
		r.logger.Warn("playing only the start of the recording", "file", r.replay,
			"length", replay.Length().Round(time.Millisecond), "reason", replay.Warning())
	}
	return replay, err
}

func (r *run) replayHeadless(ctx context.Context) error {
	replay, err := r.openReplay()
	if err != nil {
		return err
	}
	err = replay.Rush(ctx, r.tracer.Frame)
	r.leave(replay.Client().Stats())
	return cmp.Or(err, replay.Close())
}
