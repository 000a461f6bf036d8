package wire

import (
	"net"
	"strings"
)

// Succession is the host's word on who hosts when it goes. It comes after the welcome, if the host
// hands over at all, and again at each change.
type Succession struct {
	Heir *Heir `json:"heir,omitempty"` // nil while there is none
	// Appointment asks this client to stand by, or to go on doing so.
	Appointment *Appointment `json:"appointment,omitempty"`
}

// Heir is the player whose server stands by, and the way to it.
type Heir struct {
	Player int    `json:"player"`
	Name   string `json:"name"`
	Key    string `json:"key"` // of that server
	// One of these two is set. An address that has only a port is on the host's own machine.
	Address    string `json:"address,omitempty"`
	Invitation string `json:"invitation,omitempty"`
	// Ticket is the token of this client's seat there. It is of no use at any other host.
	Ticket string `json:"ticket,omitempty"`
}

// On returns the heir with a whole address, given the name of its host's machine.
func (h Heir) On(hostname string) *Heir {
	if port, onHost := strings.CutPrefix(h.Address, ":"); onHost {
		h.Address = net.JoinHostPort(hostname, port)
	}
	return &h
}

// Appointment is what an heir's server is to be like.
type Appointment struct {
	MaxPlayers    int      `json:"maxPlayers"`
	MaxSpectators int      `json:"maxSpectators,omitempty"`
	Rate          int      `json:"rate"`
	Origins       []string `json:"origins,omitempty"` // of the pages that players have loaded
	Hub           string   `json:"hub,omitempty"`     // at which to register
}

// Standing is a client's answer to an Appointment. Without a Key it declines.
type Standing struct {
	Key        string `json:"key,omitempty"`
	Port       uint16 `json:"port,omitempty"`
	Invitation string `json:"invitation,omitempty"`
	HubKey     []byte `json:"hubKey,omitempty"` // the key behind that invitation's code
}
