package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/nats-io/nats.go"

	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/netcode/hub/cluster"
)

// poolKeyVariable has no flag, which would show the key in the list of processes.
const poolKeyVariable = "HINDSIGHT_POOL_KEY"

// fleetOptions are what hubs and hosts need to serve together.
type fleetOptions struct {
	pool   bool
	nats   string
	getenv func(string) string
}

func (o *options) fleetFlags() group {
	return group{"Serving from many machines", []option{
		{"pool", "", hostWindow | dedicated, boolean(&o.fleet.pool), "with -via: take the players of the hub's /play; both need $" + poolKeyVariable},
		{"region", "NAME", hostWindow | dedicated, text(&o.host.Via.Region), "with -pool: be first choice for players of /play?region=NAME"},
		{"nats", "URL", runsHub, text(&o.fleet.nats), "with -hub: serve as one with the other hubs on these NATS servers, separated by commas"},
		{"advertise", "ADDR", runsHub, text(&o.hubOptions.Server.Advertise), "with -hub: a name or address that leads to this hub alone, for its relay"},
	}}
}

// completeFleet checks the flags of fleetFlags, and adds what the environment says.
func (o *options) completeFleet(getenv func(string) string) error {
	key, via := getenv(poolKeyVariable), &o.host.Via
	o.fleet.getenv, o.hubOptions.Server.PoolKey = getenv, key
	switch {
	case !o.fleet.pool && via.Region != "":
		return errors.New("-region needs -pool; a player names a region in the invitation, as in /play?region=eu")
	case !o.fleet.pool:
		return nil
	case via.URL == "":
		return errors.New("-pool needs -via")
	case key == "":
		return fmt.Errorf("-pool needs the hub's key in $%s", poolKeyVariable)
	}
	via.PoolKey = key
	return nil
}

// cluster returns nil without -nats. The variables are those of the nats command.
func (f fleetOptions) cluster(logger *slog.Logger) (hub.Cluster, error) {
	if f.nats == "" {
		return nil, nil //nolint:nilnil // one hub needs no cluster
	}
	for _, variable := range []string{"NATS_CREDS", "NATS_CA", "NATS_CERT", "NATS_KEY"} {
		if path := f.getenv(variable); path != "" {
			if _, err := os.Stat(path); err != nil {
				return nil, fmt.Errorf("$%s: %w", variable, err)
			}
		}
	}
	var options []nats.Option
	if user := f.getenv("NATS_USER"); user != "" {
		options = append(options, nats.UserInfo(user, f.getenv("NATS_PASSWORD")))
	}
	if file := f.getenv("NATS_CREDS"); file != "" {
		options = append(options, nats.UserCredentials(file))
	}
	if file := f.getenv("NATS_CA"); file != "" {
		options = append(options, nats.RootCAs(file))
	}
	if cert, key := f.getenv("NATS_CERT"), f.getenv("NATS_KEY"); (cert == "") != (key == "") {
		return nil, errors.New("$NATS_CERT and $NATS_KEY go together")
	} else if cert != "" {
		options = append(options, nats.ClientCert(cert, key))
	}
	return cluster.NATS(f.nats, logger, options...), nil
}
