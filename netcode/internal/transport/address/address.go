// Package address reads the address of a host, as people type and paste it.
package address

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/hindsight/netcode/internal/transport/invite"
	"example.com/hindsight/netcode/internal/wire"
)

// Address has one of a HostPort, a Bridge and an Invitation.
type Address struct {
	HostPort string
	Bridge   string // a ws:// or wss:// URL without its query
	Query    string // still encoded

	Invitation invite.Invitation
}

func (a Address) String() string {
	base := a.HostPort + a.Bridge + a.Invitation.String()
	switch {
	case a.Query == "":
		return base
	case a.HostPort != "":
		return base + "/?" + a.Query
	}
	return base + "?" + a.Query
}

// Hostname is the name or address of the host's machine. An invitation has none.
func (a Address) Hostname() string {
	if u, err := url.Parse(a.Bridge); err == nil && a.Bridge != "" {
		return u.Hostname()
	}
	name, _, _ := net.SplitHostPort(a.HostPort)
	return name
}

// Values returns the parts of the query that are well formed.
func (a Address) Values() url.Values {
	values, _ := url.ParseQuery(a.Query)
	return values
}

// BridgeURL is what a client asks for. It leaves out the room, whose name may be a secret:
// that travels in the hello.
func (a Address) BridgeURL() string {
	a.Query = strings.Join(slices.DeleteFunc(strings.Split(a.Query, "&"), func(pair string) bool {
		return strings.HasPrefix(pair, "room=")
	}), "&")
	return a.String()
}

// Folder returns the bridge that the address stands for if it is no invitation after all.
// Only one that ends in a word, such as "/play", may as well be the folder of a host's page.
func (a Address) Folder() (folder Address, ok bool) {
	if a.Invitation.Code != invite.Play {
		return Address{}, false
	}
	folder, _ = parseURL(a.Invitation.String(), 0) // an invitation is a whole URL
	folder.Query = a.Query
	return folder, true
}

// Parse is netcode.ParseAddress.
func Parse(text string, defaultPort int) (Address, error) {
	typed, fragment, _ := strings.Cut(trimPunctuation(text), "#")
	base, query, _ := strings.Cut(typed, "?")
	var a Address
	var problem string
	switch invitation, ok, err := invite.Parse(base, defaultPort); {
	case err != nil:
		problem = err.Error()
	case ok:
		a.Invitation = invitation
	case strings.Contains(base, "://"):
		a, problem = parseURL(base, defaultPort)
	default:
		a.HostPort, problem = parseHostPort(base, defaultPort)
	}
	if problem != "" {
		return Address{}, fmt.Errorf("cannot join %q: %s", wire.CleanText(text, 80), problem)
	}
	a.Query = strings.ReplaceAll(query, " ", "%20")
	wishes, _ := url.ParseQuery(fragment) // the parts that are well formed count
	for _, name := range []string{"room", "watch"} {
		if values := a.Values(); wishes.Has(name) {
			values.Set(name, wishes.Get(name))
			a.Query = values.Encode()
		}
	}
	return a, nil
}

func parseHostPort(text string, defaultPort int) (address, problem string) {
	text = strings.TrimSuffix(text, "/")
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), strconv.Itoa(defaultPort)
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
func parseURL(text string, defaultPort int) (a Address, problem string) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return a, "that is not a whole URL"
	}
	if u.Port() != "" && portProblem(u.Port()) != "" {
		return a, portProblem(u.Port())
	}
	switch u.Scheme {
	case "udp", "kcp":
		a.HostPort, problem = parseHostPort(u.Host, defaultPort)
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
	return Address{Bridge: u.String()}, ""
}

// trimPunctuation removes what a chat message or a shell puts around a word.
func trimPunctuation(word string) string {
	return strings.TrimFunc(word, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("\"'`<>(),.“”‘’", r)
	})
}
