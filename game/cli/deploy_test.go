package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Kubernetes takes any arguments, so game/deploy/validate cannot tell whether the game does.
func TestTheManifestsUseTheFlagsRightly(t *testing.T) {
	read := func(name string) (string, *options) {
		manifest, err := os.ReadFile("../deploy/" + name)
		if err != nil {
			t.Fatal(err)
		}
		p := program("")
		for _, match := range regexp.MustCompile(`(?m)^ +- (-\S+)`).FindAllStringSubmatch(string(manifest), -1) {
			p.Args = append(p.Args, match[1])
		}
		p.Getenv = func(name string) string {
			if strings.Contains(string(manifest), "name: "+name) {
				return "from the manifest"
			}
			return ""
		}
		o, err := parse(p)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		return string(manifest), o
	}
	if _, hub := read("hub.yaml"); hub.mode() != runsHub || hub.hubOptions.Server.PoolKey == "" {
		t.Error("hub.yaml starts no hub with a pool")
	}
	manifest, host := read("pool.yaml")
	const closing = 12 * time.Second
	grace, _ := time.ParseDuration(regexp.MustCompile(`terminationGracePeriodSeconds: (\d+)`).FindStringSubmatch(manifest)[1] + "s")
	if host.mode() != dedicated || !host.fleet.pool || host.drain == 0 || host.drain+closing > grace {
		t.Errorf("pool.yaml must start a dedicated host of the pool whose drain of %v ends within %v", host.drain, grace)
	}
}
