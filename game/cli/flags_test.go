package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes"
)

func program(line string) Program {
	return Program{
		Args:   strings.Fields(line),
		Getenv: func(name string) string { return map[string]string{passwordVariable: "from outside"}[name] },
		Scenes: scenes.All(), DefaultScene: scenes.Default, FindScene: scenes.Find,
	}
}

func TestValuesAreTakenAsPeopleWriteThem(t *testing.T) {
	loss := func(o *options) any { return o.client.Link.Loss }
	listen := func(o *options) any { return o.host.Listen }
	for _, c := range []struct {
		line string
		get  func(*options) any
		want any
	}{
		{"-loss 10", loss, 0.1},
		{"-loss 10%", loss, 0.1},
		{"--loss=0.5", loss, 0.005},
		{"-host -lag 50ms", func(o *options) any { return o.host.Server.Link.Lag }, 50 * time.Millisecond},
		{"-lag 10us", func(o *options) any { return o.client.Link.Lag }, minLag},
		{"-delay AUTO", func(o *options) any { return o.client.AutoDelay }, true},
		{"-delay 0", func(o *options) any { return o.client.Delay }, time.Millisecond},
		{"-predict=false", func(o *options) any { return o.client.NoPrediction }, true},
		{"-replay a -draw Newest", func(o *options) any { return o.client.Drawing }, netcode.Newest},
		{"-scene HelloWorld", func(o *options) any { return o.host.Scene }, "hello"},
		{"-seed -1", func(o *options) any { return o.host.Seed }, uint64(1<<64 - 1)},
		{"-listen 8000", listen, ":8000"},
		{"-listen :0", listen, ":0"},
		{"-listen 127.0.0.1", listen, "127.0.0.1:7777"},
		{"-listen ::1", listen, "[::1]:7777"},
		{"-listen [::1]:80", listen, "[::1]:80"},
		{"-join localhost", func(o *options) any { return o.join }, "localhost:7777"},
		{"-host", func(o *options) any { return o.host.Server.Password }, "from outside"},
		{"-host -password=", func(o *options) any { return o.host.Server.Password }, ""},
		{"-proxies 10.0.0.5,fd00::/8", func(o *options) any { return fmt.Sprint(o.host.Server.Proxies) }, "[10.0.0.5/32 fd00::/8]"},
		{"-proxies none", func(o *options) any { return len(o.host.Server.Proxies) }, 0},
		{"-host -headless -max-players 4 -bots 4", func(o *options) any { return o.mode() }, dedicated},
	} {
		o, err := parse(program(c.line))
		if err != nil {
			t.Errorf("%s: %v", c.line, err)
		} else if got := c.get(o); got != c.want {
			t.Errorf("%s gave %v, want %v", c.line, got, c.want)
		}
	}
}

func TestWrongUsageNamesTheFix(t *testing.T) {
	for line, want := range map[string]string{
		"-lag 50":                         "write 50ms",
		"-duration 10":                    "write 10s",
		"-duration 1h30":                  "write 1h30m",
		"-duration 1m30":                  "write 1m30s",
		"-lag 5m5":                        "such as 50ms",
		"-lag 5us":                        "as in 5ms",
		"-jitter 1ns":                     "at least 10us",
		"-entities 20000":                 "from 1 to 10000 entities",
		"-host –rooms 2":                  "write -rooms",
		"—host":                           "write -host",
		"match.rec":                       "put -replay before",
		"-overlay flags.go":               "put -replay before",
		"-delay soon":                     "auto",
		"-delay 2s":                       "the most is 1s",
		"-jitter -5ms":                    "negative",
		"-loss 101":                       "0 to 100",
		"-loss NaN":                       "0 to 100",
		"-rate 0":                         "1 to 60",
		"-rooms many":                     "1 to 4096",
		"-scene physics -entities 16000":  "scene physics takes from 1 to",
		"-listen :70000":                  "0 to 65535",
		"-listen http://localhost:1":      "0 to 65535",
		"-proxies nginx":                  "addresses and ranges",
		"-join":                           "needs an argument",
		"-join=":                          "address",
		"-name -host":                     "-name needs a value",
		"localhost":                       "put -join before",
		"-host localhost":                 "-listen sets its address",
		"-predict false":                  "write -predict=false",
		"-host -name Ann Lee":             "quotes",
		"-host -join localhost":           "only one of",
		"-headless":                       "needs -host, -join or -replay",
		"-bots 2":                         "needs -host or -join",
		"-join localhost -scene hello":    "for the host to choose",
		"-host -headless -record a":       "has none",
		"-host -headless -overlay":        "needs a window",
		"-replay a -loss 5":               "cannot go with -replay",
		"-host -tls-cert a":               "go together",
		"-host -max-players 4 -bots 4":    "only 3 seats",
		"-host -record a -trace ./b/../a": "would overwrite",

		"-host -password " + strings.Repeat("é", 129): "258 bytes",
	} {
		if _, err := parse(program(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestTheExamplesInTheHelpAreValid(t *testing.T) {
	for line := range strings.Lines(examples) {
		if rest, ok := strings.CutPrefix(line, "  game"); ok {
			flags, _, _ := strings.Cut(rest, "   ")
			if _, err := parse(program(flags)); err != nil {
				t.Errorf("game%s: %v", flags, err)
			}
		}
	}
}

func TestTheManualHasEachFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command-line.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range new(options).groups(program("")) {
		for _, opt := range g.options {
			if want := "`-" + strings.TrimSpace(opt.name+" "+opt.arg) + "`"; !strings.Contains(string(manual), want) {
				t.Errorf("docs/command-line.md lacks %s", want)
			}
		}
	}
}

func TestTheManualsUnitStartsAndRestartsAfterAPanic(t *testing.T) {
	manual, err := os.ReadFile("../../docs/hosting.md")
	if err != nil {
		t.Fatal(err)
	}
	starts := 0
	for line := range strings.Lines(string(manual)) {
		if flags, ok := strings.CutPrefix(line, "ExecStart=/usr/local/bin/game"); ok {
			starts++
			if _, err := parse(program(flags)); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
		if strings.HasPrefix(line, "RestartPreventExitStatus=") {
			t.Errorf("%s would keep a host that panics down", line)
		}
	}
	if starts == 0 {
		t.Error("docs/hosting.md has no unit")
	}
}
