package cli

import (
	"fmt"
	"strings"
)

const intro = `Hindsight is a multiplayer game for desktops and browsers.

Usage: game [flags]
`

const examples = `
Examples:
  game                                        open the menu
  game -host -bots 3                          host, and play against three bots
  game -join 192.168.1.20 -name Ann           join a friend
  game -host -headless -rooms 4               run a dedicated server
  game -hub                                   run a hub, on a public address
  game -host -via hub.example.com             invite friends in other homes
  game -host -lag 50ms -loss 10 -overlay      see the netcode cope with a bad link
  game -join 192.168.1.20 -record match.rec   record a game
  game -replay match.rec -delay 150ms         replay it with another delay

Exit status: 0 done, 1 failed, 2 wrong usage.
`

func usage(program Program) string {
	text := []byte(intro)
	for _, g := range new(options).groups(program) {
		text = fmt.Appendf(text, "\n%s:\n", g.title)
		for _, opt := range g.options {
			text = fmt.Appendf(text, "  -%-18s %s\n", strings.TrimSpace(opt.name+" "+opt.arg), opt.help)
		}
	}
	return string(text) + examples
}
