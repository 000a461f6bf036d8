// Package rooms asks a remote host for its list of rooms and for a private one, and makes
// the addresses and links that lead into a room. Its addresses are those that
// [netcode.ParseAddress] returns.
package rooms

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

const (
	patience = 5 * time.Second
	// maxAnswer holds the list of a host with the most rooms, 4,096.
	maxAnswer = 1 << 20
	maxTitle  = 64
	maxReason = 200
)

// List returns a host's public rooms, with texts that are safe to show.
func List(ctx context.Context, address string) (session.RoomList, error) {
	var list session.RoomList
	err := ask(ctx, http.MethodGet, address, nil, &list)
	for i := range list.Rooms {
		room := &list.Rooms[i]
		room.Name, room.Title = netcode.CleanText(room.Name, netcode.MaxNameLength), netcode.CleanText(room.Title, maxTitle)
	}
	return list, err
}

// Encrypted reports whether nobody on the way can read what [Open] sends to a host.
func Encrypted(address string) bool { return strings.HasPrefix(pageOf(address), "https:") }

// Open asks a host for a private room, and returns its code. Asking again with the same key
// gives the same room. The password is for a host that has one.
func Open(ctx context.Context, address, key, password string) (code string, err error) {
	var answer struct{ Room, Error string }
	if err := ask(ctx, http.MethodPost, address, url.Values{"key": {key}, "password": {password}}, &answer); err != nil {
		return "", err
	}
	if answer.Room == "" {
		return "", errors.New(cmp.Or(netcode.CleanText(answer.Error, maxReason), "the host opened no room"))
	}
	return netcode.CleanText(answer.Room, netcode.MaxNameLength), nil
}

// ask calls the route "rooms" beside the host's page.
func ask(ctx context.Context, method, address string, form url.Values, answer any) error {
	page := pageOf(address)
	folder, last := page[:strings.LastIndex(page, "/")+1], page[strings.LastIndex(page, "/")+1:]
	if last != "" && last != "play" {
		return errors.New("an invitation has no list of rooms: press Join")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	route := folder + "rooms"
	if _, query := split(address); query.Has("region") { // for a hub's pool
		route += "?region=" + url.QueryEscape(query.Get("region"))
	}
	request, err := http.NewRequestWithContext(ctx, method, route, strings.NewReader(form.Encode()))
	if err != nil {
		return fmt.Errorf("cannot ask %s: %w", page, err)
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("no answer from %s: check the address, and that the host's TCP port is open", page)
	}
	defer func() { _ = response.Body.Close() }() // it is only read
	switch {
	case method == http.MethodPost && response.StatusCode == http.StatusUnauthorized:
		return netcode.ErrPassword
	case json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(answer) == nil:
		return nil
	case response.StatusCode == http.StatusBadRequest: // as Go answers http on a TLS port
		return errors.New("that host seems to speak https: give the https:// URL of its page")
	}
	return fmt.Errorf("%s has no list of rooms, and may be of an older release: press Join", page)
}

// pageOf returns the URL of a host's page, without a query.
func pageOf(address string) string {
	public := netcode.PublicAddress(address)
	switch {
	case !strings.Contains(public, "://"):
		return "http://" + public + "/"
	case strings.HasPrefix(public, "ws"):
		return "http" + public[len("ws"):strings.LastIndex(public, "/")+1]
	}
	return public
}

// Address returns the address that leads into a room of the same host, to play or to watch.
func Address(address, room string, watch bool) string {
	base, query := split(address)
	query.Set("room", room)
	if query.Del("watch"); watch {
		query.Set("watch", "1")
	}
	if !strings.Contains(base, "/") {
		base += "/"
	}
	return base + "?" + query.Encode()
}

// Wanted returns the room that an address names, if any, and whether it asks to watch.
func Wanted(address string) (room string, watch bool) {
	_, query := split(address)
	return query.Get("room"), query.Has("watch") && query.Get("watch") != "0" && query.Get("watch") != "false"
}

func split(address string) (base string, query url.Values) {
	base, encoded, _ := strings.Cut(address, "?")
	query, _ = url.ParseQuery(encoded) // it keeps the pairs that make sense
	return base, query
}

// Invitation returns the way into a room for a friend, by the address that the player used.
func Invitation(address, room string) session.Invitation {
	page, host := pageOf(address), netcode.PublicAddress(address)
	if strings.Contains(host, "://") {
		host = page
	}
	word := host
	if strings.Contains(word, "[") {
		word = `"` + word + `"` // some shells take brackets for a pattern
	}
	_, machine, _ := strings.Cut(page, "://")
	code := url.QueryEscape(room) // the host chose it, and it is pasted into a shell
	return session.Invitation{
		Address: host, Command: "game -join " + word + " -room " + code, URL: page + "#room=" + code, Code: room,
		Loopback: strings.HasPrefix(machine, "127.") || strings.HasPrefix(machine, "localhost:") || strings.HasPrefix(machine, "[::1]"),
	}
}
