package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode/hub"
)

// hubFlags are the flags of a hub, and of a host that uses one.
func (o *options) hubFlags() group {
	limits := &o.hubOptions.Server
	setRate := func(value string) error {
		const bytesPerMegabit = 125_000
		err := count(&limits.RelayRate, 1, 10_000)(value)
		limits.RelayRate *= bytesPerMegabit
		return err
	}
	return group{"Inviting friends through a hub", []option{
		{"via", "URL", hosts, hubURL(&o.host.Via.URL), "register at that hub, and print an invitation that works from any home"},
		{"listed", "", hosts, boolean(&o.host.Via.Listed), "with -via: show the game to everyone on the hub's page and in the menu"},
		{"max-hosts", "N", runsHub, count(&limits.MaxHosts, 1, 1<<20), "with -hub: hosts that may register (default 4096)"},
		{"max-relayed", "N", runsHub, count(&limits.MaxRelayed, 1, 1<<20), "with -hub: players who are relayed at one time (default 512)"},
		{"relay-mbits", "N", runsHub, setRate, "with -hub: Mbit/s that are relayed for all of them (default 100)"},
	}}
}

func hubURL(to *string) func(string) error {
	return func(value string) error {
		*to = value
		_, err := hub.ParseURL(value)
		return errors.Unwrap(err) // the outer error names the value, which the caller is about to do
	}
}

// plainHub says what a hub without https exposes.
const plainHub = "The hub speaks plain http: games stay encrypted, but anyone on the way can read invitations and alter the page."

// runHub serves as a hub until ctx ends.
func (r *run) runHub(ctx context.Context) error {
	options := r.hubOptions
	options.Listen, options.TLS = r.host.Listen, r.host.TLS
	options.Server.Proxies, options.Server.MaxPerAddress = r.host.Server.Proxies, r.host.Server.MaxPerAddress
	options.Logger = r.logger
	var err error
	if options.Server.Cluster, err = r.fleet.cluster(r.logger); err != nil {
		return err
	}
	running, err := session.StartHub(options)
	if err != nil {
		return err
	}
	r.printf("Hub on port %d (UDP and TCP).\n  Hosts use:   game -host -via %s\n", running.Addr().Port(), running.URL())
	if options.Server.PoolKey != "" {
		r.printf("  The pool:    game -join %[1]splay   or open   %[1]splay\n", running.URL())
	}
	if strings.HasPrefix(running.URL(), "http:") {
		r.printf("%s Use -tls-name, or a proxy with https.\n", plainHub)
	}
	<-ctx.Done()
	r.logger.Info("shutting down", "reason", context.Cause(ctx))
	return running.Close()
}

// printHubInvitation prints what became of -via.
func (r *run) printHubInvitation(way session.Invitation, err error) {
	if err != nil {
		r.printf("Not registered at the hub: %v.\n", err)
		return
	}
	r.printf("%s", invitationLine("By invitation", way))
	if strings.HasPrefix(way.URL, "http:") && !way.Local {
		r.printf("%s\n", plainHub)
	}
}

// hubMisuse explains a flag that does not go with -hub, or only with it.
func hubMisuse(opt option, now mode) error {
	if now == runsHub {
		return fmt.Errorf("-%s cannot go with -hub, which runs no game", opt.name)
	}
	return fmt.Errorf("-%s needs -hub", opt.name)
}
