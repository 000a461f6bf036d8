//go:build lab && linux

package lab_test

import (
	"flag"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/game/cli/clitest"
	"example.com/hindsight/game/e2e/lab"
)

var openFor = flag.Duration("open-for", 0, "keep -open's mapping this long before using it; over 2m tests the renewal")

var mappingProtocols = map[string]lab.PortMapping{"UPnP": {UPnP: true}, "NAT-PMP": {NATPMP: true}}

// awaitLog waits for a process to log a pattern.
func awaitLog(l *lab.Lab, p *clitest.Process, pattern string) {
	_, err := p.Await(pattern)
	l.Check(err)
}

func TestOpenLetsAFriendInAndGivesThePortsBack(t *testing.T) {
	for name, protocol := range mappingProtocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			game, internet := l.Game(), l.Internet()
			home, friend := internet.Home(lab.Cone, lab.Conditions{}), internet.Server()
			home.MapPorts(protocol)
			forwarded := func() int { return strings.Count(home.Router.Run("nft", "list", "ruleset"), "dnat ip to") }

			host := home.Machine().Host(game, "-headless", "-scene", "bounce", "-open")
			outside := home.Router.Addr.String()
			awaitLog(l, host.Process, `From the internet: +game -join `+regexp.QuoteMeta(outside)+` `)

			neighbour := home.Machine().Host(game, "-headless", "-scene", "bounce", "-open")
			if protocol.UPnP {
				awaitLog(l, neighbour.Process, `another machine: .*-listen :7778`)
			} else { // the router picks another port
				awaitLog(l, neighbour.Process, `From the internet: +game -join `+regexp.QuoteMeta(outside)+`:\d+ `)
			}
			l.Check(neighbour.Stop())
			if time.Sleep(*openFor); forwarded() != 2 {
				t.Fatalf("the router has these rules:\n%s", home.Router.Run("nft", "list", "ruleset"))
			}

			for _, address := range []string{outside, "http://" + outside + ":7777/"} {
				awaitLog(l, friend.Start(game, "-join", address, "-headless"), "msg=joined")
			}
			if l.Check(host.Stop()); forwarded() != 0 {
				t.Errorf("the host left these rules:\n%s", home.Router.Run("nft", "list", "ruleset"))
			}
		})
	}
}

func TestOpenSaysWhyItFailedAndTheLANGameGoesOn(t *testing.T) {
	for name, c := range map[string]struct {
		router    lab.PortMapping
		doubleNAT bool
		want      string
	}{
		"no router":            {want: "no router answered"},
		"UPnP refuses":         {router: lab.PortMapping{UPnP: true, Refuse: true}, want: "refused"},
		"NAT-PMP refuses":      {router: lab.PortMapping{NATPMP: true, Refuse: true}, want: "refused"},
		"UPnP behind a NAT":    {lab.PortMapping{UPnP: true}, true, "behind another NAT"},
		"NAT-PMP behind a NAT": {lab.PortMapping{NATPMP: true}, true, "behind another NAT"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			home := l.Internet().Home(lab.Cone, lab.Conditions{})
			if c.doubleNAT {
				home = home.Home(lab.Cone)
			}
			if c.router != (lab.PortMapping{}) {
				home.MapPorts(c.router)
			}
			host := home.Machine().Host(l.Game(), "-headless", "-scene", "bounce", "-open")
			awaitLog(l, host.Process, "Not open to the internet: .*"+c.want)
			awaitLog(l, home.Machine().Start(l.Game(), "-join", host.Addr, "-headless"), "msg=joined")
		})
	}
}
