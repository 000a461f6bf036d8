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
)

// ParseAddress returns the address that [Dial] makes of text: "host:port" for KCP,
// or a ws:// or wss:// URL for the bridge.
//
// It takes what people type and paste: a name or an IP address with or without a
// port, a ws:// or wss:// URL, the http:// or https:// URL of a page whose bridge
// is at "ws" beside it, or a whole command line with "-join ADDRESS" in it. Of a
// page's query it keeps "room".
func ParseAddress(text string) (string, error) {
	address := text
	if _, after, found := strings.Cut(address, "-join"); found && strings.IndexAny(after, " =") == 0 {
		address, _, _ = strings.Cut(strings.TrimLeft(after, " ="), " ")
	}
	address = strings.TrimFunc(address, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("\"'`<>(),.“”‘’", r)
	})
	parse := parseHostPort
	if strings.Contains(address, "://") {
		parse = parseURL
	}
	address, problem := parse(address)
	if problem != "" {
		return "", fmt.Errorf("cannot join %q: %s", CleanText(text, 80), problem)
	}
	return address, nil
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

func parseURL(text string) (address, problem string) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return "", "that is not a whole URL"
	}
	if u.Port() != "" && portProblem(u.Port()) != "" {
		return "", portProblem(u.Port())
	}
	switch u.Scheme {
	case "udp", "kcp":
		return parseHostPort(u.Host)
	case "ws", "wss":
		if u.Path == "" || u.Path == "/" {
			u.Path = "/ws"
		}
	case "http", "https":
		u.Scheme = strings.Replace(u.Scheme, "http", "ws", 1)
		if base := path.Base(u.Path); base == "ws" || strings.HasSuffix(base, ".html") {
			u.Path = path.Dir(path.Clean(u.Path))
		}
		room := u.Query().Get("room")
		u.Path, u.RawQuery = path.Join("/", u.Path, "ws"), ""
		if room != "" {
			u.RawQuery = "room=" + url.QueryEscape(room)
		}
	default:
		return "", "a URL must start with http://, https://, ws:// or wss://"
	}
	u.Fragment = ""
	return u.String(), ""
}
