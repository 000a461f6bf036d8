package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

// passwordVariable keeps a password out of the list of processes.
const passwordVariable = "HINDSIGHT_PASSWORD"

// maxBots is far beyond what one machine plays well, and stops a slip of the
// finger from using up its sockets.
const maxBots = 4096

// options are the flags, parsed and checked.
type options struct {
	hosting, headless, version bool
	join, replay               string

	host     session.HostOptions
	open     bool
	handover *bool // nil unless it was given
	drain    time.Duration
	client   netcode.ClientOptions
	bots     int

	hub        bool
	hubOptions session.HubOptions
	fleet      fleetOptions

	overlay, predict, json bool
	duration               time.Duration
	trace, record          string
}

// mode is a set of the ways in which the program runs.
type mode uint8

const (
	menu           mode = 1 << iota
	hostWindow          // -host
	dedicated           // -host -headless
	joinWindow          // -join
	joinHeadless        // -join -headless
	replayWindow        // -replay
	replayHeadless      // -replay -headless
	runsHub             // -hub

	hosts    = menu | hostWindow | dedicated
	players  = menu | hostWindow | joinWindow | joinHeadless
	viewers  = players | replayWindow | replayHeadless
	live     = hosts | players
	windowed = menu | hostWindow | joinWindow | replayWindow
	always   = live | viewers
)

// option is one flag.
type option struct {
	name, arg string // no arg makes a switch
	modes     mode   // in which it means something
	set       func(string) error
	help      string
}

// group is a paragraph of the help.
type group struct {
	title   string
	options []option
}

// groups lists each flag, bound to o.
func (o *options) groups(program Program) []group {
	var names []string
	for _, s := range program.Scenes {
		names = append(names, s.Name)
	}
	scenes := strings.Join(names, ", ")
	setScene := func(name string) error {
		found, ok := program.FindScene(name)
		if !ok {
			return fmt.Errorf("unknown scene; the scenes are %s", scenes)
		}
		o.host.Scene = found.Name
		return nil
	}
	server, link := &o.host.Server, &o.client.Link
	return []group{
		{"What to do (with none of these, the menu opens)", []option{
			{"host", "", always, boolean(&o.hosting), "host a game and play; prints the join command and the URL for browsers"},
			{"join", "ADDR", always, joinAddress(&o.join), "join a game: an invitation, HOST, HOST:PORT, or a ws(s):// or http(s):// URL"},
			{"replay", "FILE", always, file(&o.replay), "play a recording"},
			{"hub", "", always | runsHub, boolean(&o.hub), "introduce players to hosts that use -via, and relay for them; needs a public address"},
			{"headless", "", always&^menu | runsHub, boolean(&o.headless), "no window: a dedicated server, a client without input, a replay at full speed"},
			{"version", "", always, boolean(&o.version), "print the release and the protocol version"},
		}},
		{"Playing", []option{
			{"name", "NAME", players, text(&o.client.Name), "what others see you as"},
			{"room", "NAME", players, text(&o.client.Room), "the room to enter (default: the first with a free seat)"},
			{"watch", "", joinWindow | joinHeadless, boolean(&o.client.Spectate), "with -join: watch, without taking a seat"},
			{"password", "TEXT", live, text(&o.client.Password), "to give, or as a host to ask for (default: $" + passwordVariable + ")"},
			{"bots", "N", live &^ menu, count(&o.bots, 0, maxBots), "add scripted players; with -join -headless they are the only ones"},
			{"handover", "", live, optional(&o.handover), "let a player host when the host goes, and be willing to (default: with a window)"},
			{"duration", "D", always | runsHub, duration(&o.duration, 0, "s"), "leave cleanly after D, such as 30s or 5m"},
		}},
		{"Hosting", []option{
			{"scene", "NAME", hosts, setScene, scenes + " (default " + program.DefaultScene + ")"},
			{"entities", "N", hosts, positive(&o.host.Entities), "the number of objects in that scene"},
			{"seed", "N", hosts | joinWindow | joinHeadless, seed(&o.host.Seed), "seed the random numbers of scenes and bots"},
			{"listen", "ADDR", live | runsHub, listenAddress(&o.host.Listen), "one port number for UDP and TCP (default :7777); port 0 picks a free one"},
			{"rooms", "N", hosts, count(&server.Rooms, 1, 4096), "independent worlds, named 1 to N (default 1)"},
			{"max-players", "N", hosts, count(&server.MaxPlayers, 1, 1024), "seats in a room (default 64)"},
			{"private-rooms", "N", hosts, count(&o.host.PrivateRooms, 0, 4096), "let players open up to N private rooms (default 0)"},
			{"max-spectators", "N", hosts, count(&server.MaxSpectators, 0, 1024), "how many may watch in a room (default 16)"},
			{"drain", "D", hostWindow | dedicated, duration(&o.drain, 0, "s"), "on SIGTERM, admit nobody new and wait up to D for the players to finish"},
			{"rate", "N", hosts, count(&server.Rate, 1, netcode.TickRate), "snapshots a second (default 60)"},
		}},
		{"Hosting on the internet", []option{
			{"open", "", hosts, boolean(&o.open), "ask the home router to forward the port, by UPnP or NAT-PMP; set a password"},
			{"tls-name", "NAME", hosts | runsHub, domain(&o.host.TLS.Name), "serve https on port 443, with a certificate for that name from Let's Encrypt, whose terms you accept"},
			{"acme", "URL", hosts | runsHub, text(&o.host.TLS.Directory), "with -tls-name: the directory of another certificate authority"},
			{"tls-cert", "FILE", hosts | runsHub, file(&o.host.TLS.Cert), "serve https and wss with this PEM certificate chain"},
			{"tls-key", "FILE", hosts | runsHub, file(&o.host.TLS.Key), "and this PEM key"},
			{"proxies", "LIST", hosts | runsHub, prefixes(&server.Proxies), "whose X-Forwarded-For to believe: addresses, ranges or none (default: loopback)"},
			{"max-per-address", "N", hosts | runsHub, count(&server.MaxPerAddress, 1, 1<<20), "connections (at a hub: hosts) from one address, loopback aside (default 64)"},
		}},
		o.hubFlags(),
		o.fleetFlags(),
		{"Studying the netcode", []option{
			{"overlay", "", windowed, boolean(&o.overlay), "start with the overlay shown (F3 toggles it)"},
			{"delay", "D", viewers, delay(&o.client.Settings), "how far in the past the world is drawn (default 75ms), or auto"},
			{"draw", "WAY", viewers, drawing(&o.client.Drawing), "interpolated (default), extrapolated or newest"},
			{"predict", "", players, boolean(&o.predict), "move your own avatar at once (default); -predict=false draws it in the past"},
			{"lag", "D", live, linkTime(&link.Lag), "simulate a bad link: delay each packet, each way"},
			{"jitter", "D", live, linkTime(&link.Jitter), "make each packet up to D earlier or later"},
			{"loss", "P", live, percent(&link.Loss), "lose P percent of the packets; 10 and 10% are the same"},
			{"record", "FILE", players, file(&o.record), "record what arrives; never overwrites"},
			{"trace", "FILE", always, file(&o.trace), "write each frame, or each tick of a headless host, as a line of JSON"},
			{"json", "", always, boolean(&o.json), "print totals as one JSON object at exit"},
		}},
	}
}

// parse returns flag.ErrHelp if help was asked for.
func parse(program Program) (*options, error) {
	o := &options{predict: true}
	o.host.Scenes, o.host.Scene = program.Scenes, program.DefaultScene
	o.host.Server = netcode.ServerOptions{
		Rooms: 1, MaxPlayers: 64, MaxSpectators: 16,
		Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")},
	}
	o.client.Password = program.Getenv(passwordVariable)

	given, err := read(program.Args, o.groups(program))
	if err != nil || o.version {
		return o, err
	}
	o.client.NoPrediction, o.host.TLS.Cache = !o.predict, certificateCache(program.Getenv)
	o.host.Server.Password, o.host.Server.Link = o.client.Password, o.client.Link
	if o.host.Server.Handover = !o.headless && o.hasOneRoom(); o.handover != nil {
		o.host.Server.Handover = *o.handover
	}
	if err := o.checkModes(given); err != nil {
		return nil, err
	}
	return o, cmp.Or(o.host.Check(), o.checkValues(), o.completeFleet(program.Getenv))
}

// read sets the flags in args, and returns those that it met.
func read(args []string, groups []group) (given []option, err error) {
	set := flag.NewFlagSet("game", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	var badValue error
	for _, g := range groups {
		for _, opt := range g.options {
			define := set.Func
			if opt.arg == "" {
				define = set.BoolFunc
			}
			define(opt.name, opt.help, func(value string) error {
				if err := opt.set(value); err != nil {
					badValue = fmt.Errorf("-%s %q: %w", opt.name, value, err)
				} else if opt.arg != "" && opt.name != "password" && strings.HasPrefix(value, "-") && set.Lookup(strings.TrimLeft(value, "-")) != nil {
					badValue = fmt.Errorf("-%s needs a value, but is followed by the flag %s", opt.name, value)
				}
				given = append(given, opt)
				return badValue
			})
		}
	}
	if err := set.Parse(args); err != nil {
		return nil, cmp.Or(badValue, err)
	}
	if set.NArg() == 0 {
		return given, nil
	}
	return nil, strayArgument(set.Arg(0), given)
}

func (o *options) hasOneRoom() bool {
	return o.host.Server.Rooms == 1 && o.host.PrivateRooms == 0 && !o.fleet.pool
}

func (o *options) mode() mode {
	var windowed, headless mode
	switch {
	case o.hub:
		return runsHub
	case o.hosting:
		windowed, headless = hostWindow, dedicated
	case o.join != "":
		windowed, headless = joinWindow, joinHeadless
	case o.replay != "":
		windowed, headless = replayWindow, replayHeadless
	default:
		return menu
	}
	if o.headless {
		return headless
	}
	return windowed
}

// checkModes refuses flags that would do nothing, since that is seldom what was meant.
func (o *options) checkModes(given []option) error {
	if len(slices.DeleteFunc([]bool{o.hosting, o.join != "", o.replay != ""}, func(b bool) bool { return !b })) > 1 {
		return errors.New("give only one of -host, -join and -replay")
	}
	now := o.mode()
	for _, opt := range given {
		switch {
		case opt.modes&now != 0:
		case now == runsHub || opt.modes == runsHub:
			return hubMisuse(opt, now)
		case opt.name == "headless" && !o.headless:
		case opt.name == "headless":
			return errors.New("-headless needs -host, -join or -replay")
		case opt.name == "watch" && o.replay == "":
			return errors.New("-watch needs -join")
		case opt.name == "drain" && now == menu:
			return errors.New("-drain needs -host")
		case now == menu:
			return fmt.Errorf("-%s needs -host or -join", opt.name)
		case opt.modes == windowed:
			return fmt.Errorf("-%s needs a window, so it cannot go with -headless", opt.name)
		case now == dedicated:
			return fmt.Errorf("-%s is for a player, and -host -headless has none", opt.name)
		case o.replay != "":
			return fmt.Errorf("-%s cannot go with -replay, which plays what was recorded", opt.name)
		default:
			return fmt.Errorf("-%s is for the host to choose, so it cannot go with -join", opt.name)
		}
	}
	return nil
}

func (o *options) checkValues() error {
	free := o.host.Server.Rooms * o.host.Server.MaxPlayers
	if o.mode() == hostWindow {
		free--
	}
	switch {
	case len(o.client.Password) > netcode.MaxPasswordLength:
		return fmt.Errorf("the password has %d bytes, and the most is %d", len(o.client.Password), netcode.MaxPasswordLength)
	case (o.host.TLS.Cert == "") != (o.host.TLS.Key == ""):
		return errors.New("-tls-cert and -tls-key go together")
	case o.host.TLS.Name != "" && o.host.TLS.Cert != "":
		return errors.New("give either -tls-name or -tls-cert")
	case o.host.TLS.Name == "" && o.host.TLS.Directory != "":
		return errors.New("-acme needs -tls-name")
	case o.join != "" && o.host.Listen != "" && !o.host.Server.Handover:
		return errors.New("-listen is for the host to choose, so with -join it needs -handover")
	case o.host.Server.Handover && !o.hasOneRoom():
		return errors.New("-handover takes a single room, so it cannot go with -rooms, -private-rooms or -pool")
	case o.host.Via.Listed && o.host.Via.URL == "":
		return errors.New("-listed needs -via")
	case o.client.Spectate && o.headless && o.bots > 0:
		return errors.New("-watch cannot go with -headless -bots, where bots are the only players")
	case o.hosting && o.bots > free:
		return fmt.Errorf("-bots %d: only %d seats are free; raise -max-players or -rooms", o.bots, free)
	case sameFile(o.trace, o.record), sameFile(o.trace, o.replay):
		return fmt.Errorf("-trace %s would overwrite the recording: pick another name", o.trace)
	}
	return nil
}
