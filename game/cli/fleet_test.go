package cli

import (
	"log/slog"
	"strings"
	"testing"
)

func TestAFleetsMistakesAreNamed(t *testing.T) {
	key := map[string]string{poolKeyVariable: "a key for the tests alone"}
	for _, c := range []struct {
		line string
		env  map[string]string
		want string
	}{
		{"-host -pool", key, "-pool needs -via"},
		{"-host -pool -via 127.0.0.1", nil, "$HINDSIGHT_POOL_KEY"},
		{"-host -via 127.0.0.1 -region eu", key, "-region needs -pool"},
		{"-host -nats 127.0.0.1", key, "-nats needs -hub"},
		{"-hub -pool", key, "-pool cannot go with -hub"},
		{"-hub -nats 127.0.0.1", map[string]string{"NATS_CREDS": "missing.creds"}, "$NATS_CREDS: "},
		{"-hub -nats 127.0.0.1", map[string]string{"NATS_CERT": "fleet.go"}, "go together"},
	} {
		p := program(c.line)
		p.Getenv = func(name string) string { return c.env[name] }
		o, err := parse(p)
		if err == nil {
			_, err = o.fleet.cluster(slog.Default())
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.line, err, c.want)
		}
	}
}
