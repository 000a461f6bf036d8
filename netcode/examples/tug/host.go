package main

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"
	"sync"

	"example.com/hindsight/netcode"
)

var errBanned = errors.New("this account is banned")

// host is what all matches share.
type host struct {
	server *netcode.Server[Rope, Hands]
	key    []byte // signs tokens

	mu      sync.Mutex
	banned  map[string]bool // by account
	results io.Writer
}

func newHost(key []byte, results io.Writer) (*host, error) {
	h := &host{key: key, banned: map[string]bool{}, results: results}
	var err error
	h.server, err = netcode.NewServer(tug, h.rules, netcode.ServerOptions{
		Admit: h.admit, OpenedRoomsOnly: true, MaxPlayers: 2,
	})
	return h, err
}

// token is what a login service would give to the owner of an account. A real one expires.
func token(key []byte, account string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(account))
	return fmt.Sprintf("%x:%s", mac.Sum(nil), account)
}

func (h *host) admit(_ context.Context, request *netcode.JoinRequest) (identity any, err error) {
	_, account, _ := strings.Cut(request.Data, ":")
	if !hmac.Equal([]byte(request.Data), []byte(token(h.key, account))) {
		return nil, errors.New("your token is not valid; log in again")
	}
	if h.isBanned(account) {
		return nil, errBanned
	}
	request.Name, request.Account = account, account
	return account, nil
}

func accountOf(p *player) string { return p.Identity().(string) }

func (h *host) isBanned(account string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.banned[account]
}

// ban keeps an account out from now on, and throws it out of its matches.
func (h *host) ban(account string) {
	h.mu.Lock()
	h.banned[account] = true
	h.mu.Unlock()
	for _, match := range h.server.Stats().Rooms {
		err := h.server.Post(match.Name, func(room *room) {
			for _, p := range room.Players() {
				if accountOf(p) == account {
					room.Kick(p, errBanned.Error())
				}
			}
		})
		if errors.Is(err, netcode.ErrBusy) { // any other error says that the match is over
			log.Println("cannot throw out", account+":", err)
		}
	}
}

// openMatch returns the code of a new private match.
func (h *host) openMatch(length float64) (code string, err error) {
	return h.server.OpenRoom(netcode.RoomOptions{Private: true, Settings: Field{Length: length}})
}

// save appends a result to the file, as a line of JSON.
func (h *host) save(result Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := json.NewEncoder(h.results).Encode(result); err != nil {
		log.Printf("cannot save %+v: %v", result, err)
	}
}

// shutDown lets the matches finish until ctx ends, and cuts short those that have not.
func (h *host) shutDown(ctx context.Context) error {
	return errors.Join(h.server.Drain(ctx), h.server.Close())
}
