//go:build !server

package game

import (
	"time"

	"example.com/hindsight/game/internal/seats"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// keepSeatEvery is how old the token on disk may be. The chat since then is shown again after a crash.
const keepSeatEvery = 2 * time.Second

// joinWithSavedSeat joins with the token that a window which died has left for that address, if any.
func (w *window) joinWithSavedSeat(m *match, options netcode.ClientOptions) (*scene.Client, error) {
	if folder := w.folder("seats"); folder != "" && !options.Spectate {
		m.seat, options.Token = seats.Claim(folder, m.address+" "+options.Room)
	}
	client, err := session.Join(m.address, options)
	if err != nil && options.Token != "" { // the file is damaged
		options.Token = ""
		client, err = session.Join(m.address, options)
	}
	if err != nil {
		w.closeLater(m.seat.Release)
	}
	return client, err
}

// keepSeat stores the token now and then.
func (w *window) keepSeat() {
	m := w.match
	if m.seat == nil || !m.seated || time.Since(m.seatKept) < keepSeatEvery || w.tasks.Busy() {
		return
	}
	m.seatKept = time.Now()
	w.tasks.Add(func() func() {
		_ = m.seat.Keep(m.client.Token()) // without it, a crash costs the seat
		return nil
	})
}
