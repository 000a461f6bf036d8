package invite

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"strconv"
	"strings"

	"example.com/hindsight/netcode/internal/wire"
)

// ErrNoHub says that a server has no route of a hub.
var ErrNoHub = errors.New("not as a hub (404 Not Found)")

// Parse takes an invitation without its query: a hub as [ParseHub] takes it, a slash and
// a code or [Play]. ok is false for a text that does not end in anything like a code. A final
// slash makes it a folder, unless the code is whole and its check character is right.
func Parse(text string, defaultPort int) (invitation Invitation, ok bool, err error) {
	if folder, ok := strings.CutSuffix(text, "/"); ok {
		if code, err := ParseCode(path.Base(folder)); err == nil && strings.EqualFold(string(code), path.Base(folder)) {
			text = folder
		}
	}
	hub, last := path.Split(text)
	last = strings.ReplaceAll(last, "%20", " ")
	if hub == "" || strings.HasSuffix(hub, "//") || !ResemblesCode(last) && !strings.EqualFold(last, string(Play)) {
		return Invitation{}, false, nil
	}
	if invitation.Hub, err = hubURL(hub, defaultPort); err != nil {
		return Invitation{}, false, nil //nolint:nilerr // it may be an address of another kind
	}
	if strings.EqualFold(last, string(Play)) {
		invitation.Code = Play
		return invitation, true, nil
	}
	invitation.Code, err = ParseCode(last)
	return invitation, true, err
}

// ParseHub returns the URL of a hub, which ends in a slash. It takes an http:// or https://
// URL, an invitation, or a host with or without a port, which stands for http.
func ParseHub(text string, defaultPort int) (string, error) {
	trimmed, _, _ := strings.Cut(strings.TrimSpace(text), "?")
	if invitation, ok, _ := Parse(trimmed, defaultPort); ok {
		return invitation.Hub, nil
	}
	hub, err := hubURL(trimmed, defaultPort)
	if err != nil {
		return "", fmt.Errorf("%q is no hub's address: %w", wire.CleanText(text, 80), err)
	}
	return hub, nil
}

// HubURLs returns where a hub may be, in the order in which to try. A name without a scheme or a
// port stands for https, and only then for what [ParseHub] returns.
func HubURLs(text string, defaultPort int) ([]string, error) {
	hub, err := ParseHub(text, defaultPort)
	name := strings.TrimSuffix(strings.TrimSpace(text), "/")
	if err != nil || strings.ContainsAny(name, ":/?") || !strings.Contains(name, ".") || net.ParseIP(name) != nil {
		return []string{hub}, err
	}
	return []string{"https://" + strings.ToLower(name) + "/", hub}, nil
}

func hubURL(text string, defaultPort int) (string, error) {
	bare := !strings.Contains(text, "://")
	if bare {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("give one such as https://hub.example.com or 203.0.113.5:7777")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return "", errors.New("the port must be a number from 1 to 65535")
	}
	if bare && u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(defaultPort))
	}
	clean := url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: strings.TrimSuffix(path.Clean("/"+u.Path), "/") + "/"}
	return clean.String(), nil
}
