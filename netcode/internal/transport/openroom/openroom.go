// Package openroom serves the HTTP request by which a stranger opens a private room, for a
// host and for a hub's pool alike. docs/hosting.md has its form.
package openroom

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// maxForm bounds the body of a request. It holds the longest password, escaped.
const maxForm = 4 << 10

type answer struct {
	Room  string `json:"room,omitempty"`
	Error string `json:"error,omitempty"`
}

// Handler answers with the code that open returns, or with its error. It believes the
// X-Forwarded-For of proxies.
func Handler(proxies []netip.Prefix, open func(*http.Request, link.Opener) (code string, err error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := func(status int, a answer) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(a) // fails only if the reader left
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		switch {
		case r.Method != http.MethodPost:
			w.Header().Set("Allow", http.MethodPost)
			reply(http.StatusMethodNotAllowed, answer{Error: "a room is opened by POST"})
		case new(http.CrossOriginProtection).Check(r) != nil:
			reply(http.StatusForbidden, answer{Error: "another site's page may not open rooms here"})
		case r.ParseForm() != nil:
			reply(http.StatusBadRequest, answer{Error: "the request must be a URL-encoded form of at most 4 KiB"})
		default:
			if code, err := open(r, openerOf(r, proxies)); err != nil {
				reply(statusOf(err), answer{Error: err.Error()})
			} else {
				reply(http.StatusOK, answer{Room: code})
			}
		}
	})
}

// openerOf reads the body alone, since URLs end up in logs.
func openerOf(r *http.Request, proxies []netip.Prefix) link.Opener {
	from := link.OriginOf(r, proxies)
	by := link.Opener{Addr: from.Addr, Proxy: from.Proxy, Password: r.PostForm.Get("password")}
	if key := r.PostForm.Get("key"); key != "" {
		sum := sha256.Sum256([]byte(key)) // so that what is kept is short
		by.Key = hex.EncodeToString(sum[:8])
	}
	return by
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, &wire.Refusal{Code: wire.CodePassword}):
		return http.StatusUnauthorized
	case errors.Is(err, link.ErrTooManyRooms):
		return http.StatusTooManyRequests
	}
	return http.StatusServiceUnavailable
}
