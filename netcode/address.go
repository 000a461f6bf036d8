package netcode

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"strings"
	"unicode"

	"example.com/hindsight/netcode/internal/transport/invite"
)

// ParseAddress returns the address that [Dial] makes of text: "host:port" for KCP,
// a ws:// or wss:// URL for the bridge, or an invitation, which is a hub's URL and a
// code (see package hub). Each may end in a query that names a room, as in
// "example.com:7777/?room=2".
//
// It takes what people type and paste: a name or an IP address with or without a
// port, a ws:// or wss:// URL, the http:// or https:// URL of a page whose bridge
// is at "ws" beside it, or a whole command line with "-join ADDRESS" and perhaps
// "-room NAME" in it. A URL's query is kept, and reaches the bridge.
func ParseAddress(text string) (string, error) {
	address, err := parseAddress(text)
	return address.String(), err
}

// PublicAddress returns an address from [ParseAddress] without the parts that could
// be secret, which are a URL's user and the query. Show, log and save this form.
func PublicAddress(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host + u.EscapedPath()
	}
	hostport, _, _ := strings.Cut(address, "/?")
	return hostport
}

// hostAddress is a parsed address. It has one of a hostport, a bridge and an invitation.
type hostAddress struct {
	hostport string
	bridge   string // a ws:// or wss:// URL without its query
	query    string // still encoded

	invitation invite.Invitation
}

func (a hostAddress) String() string {
	base := a.hostport + a.bridge + a.invitation.String()
	switch {
	case a.query == "":
		return base
	case a.hostport != "":
		return base + "/?" + a.query
	}
	return base + "?" + a.query
}

// values returns the parts of the query that are well formed.
func (a hostAddress) values() url.Values {
	values, _ := url.ParseQuery(a.query)
	return values
}

func parseAddress(text string) (hostAddress, error) {
	typed, room := fromPasted(text)
	typed, _, _ = strings.Cut(typed, "#")
	base, query, _ := strings.Cut(typed, "?")
	var a hostAddress
	var problem string
	switch invitation, ok, err := invite.Parse(base, DefaultPort); {
	case err != nil:
		problem = err.Error()
	case ok:
		a.invitation = invitation
	case strings.Contains(base, "://"):
		a, problem = parseURL(base)
	default:
		a.hostport, problem = parseHostPort(base)
	}
	if problem != "" {
		return hostAddress{}, fmt.Errorf("cannot join %q: %s", CleanText(text, 80), problem)
	}
	a.query = strings.ReplaceAll(query, " ", "%20")
	if room != "" {
		values := a.values()
		values.Set("room", room)
		a.query = values.Encode()
	}
	return a, nil
}

func parseHostPort(text string) (address, problem string) {
	text = strings.TrimSuffix(text, "/")
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), strconv.Itoa(DefaultPort)
	}
	ip, err := netip.ParseAddr(host)
	switch {
	case text == "":
		return "", "the address is empty; give one such as 192.168.1.20 or example.com:7777"
	case host == "" || ip.IsUnspecified(): // as a host prints what it listens on
		host = "localhost"
	case err != nil && !isHostName(host):
		return "", "that is not a host name or an IP address"
	}
	return net.JoinHostPort(strings.ToLower(host[:zoneAt(host)])+host[zoneAt(host):], port), portProblem(port)
}

// zoneAt is where an IPv6 zone, whose case matters, begins.
func zoneAt(host string) int {
	before, _, _ := strings.Cut(host, "%")
	return len(before)
}

func isHostName(host string) bool {
	digits := strings.Trim(host, "0123456789.") == "" // a mistyped IPv4 address, or a bare port
	return !digits && len(host) <= 253 && !strings.ContainsFunc(host, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-._", r)
	})
}

func portProblem(port string) string {
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return "the port must be a number from 1 to 65535"
	}
	return ""
}

// parseURL takes a URL without its query.
func parseURL(text string) (a hostAddress, problem string) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return a, "that is not a whole URL"
	}
	if u.Port() != "" && portProblem(u.Port()) != "" {
		return a, portProblem(u.Port())
	}
	switch u.Scheme {
	case "udp", "kcp":
		a.hostport, problem = parseHostPort(u.Host)
		return a, problem
	case "ws", "wss":
		if u.Path == "" || u.Path == "/" {
			u.Path = "/ws"
		}
	case "http", "https":
		u.Scheme = strings.Replace(u.Scheme, "http", "ws", 1)
		if base := path.Base(u.Path); base == "ws" || strings.HasSuffix(base, ".html") {
			u.Path = path.Dir(path.Clean(u.Path))
		}
		u.Path = path.Join("/", u.Path, "ws")
	default:
		return a, "a URL must start with http://, https://, ws:// or wss://"
	}
	return hostAddress{bridge: u.String()}, ""
}
