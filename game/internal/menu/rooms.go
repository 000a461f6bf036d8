package menu

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/rooms"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/task"
	"example.com/hindsight/netcode"
)

const refreshEvery = 3 * time.Second

// roomBrowser is the list of one host's rooms. It takes the place of the menu's two cards.
type roomBrowser struct {
	address string
	list    session.RoomList
	loaded  bool
	problem string // why the list could not be had
	scroll  form.List

	work task.Queue
	due  time.Time // of the next refresh
	key  string    // makes repeated presses open one room
	// locked says that the host has asked for its password, and that the player has been told
	// if it would travel unencrypted.
	locked  bool
	opening bool
	opened  string // the code of the private room that the host has opened
}

// browse opens the list of rooms of the host in the address field.
func (m *Menu) browse() {
	if strings.TrimSpace(m.address.Text()) == "" {
		m.Tell("Type a host's address to see its rooms.", ui.Warn)
		m.form.Focus = "address"
		return
	}
	address, err := session.ParseAddress(m.address.Text())
	if err != nil {
		m.Tell(capital(err), ui.Bad)
		return
	}
	m.browser, m.notice = &roomBrowser{address: address, key: rand.Text()}, ""
	m.form.Focus = "back"
	m.form.Debounce()
}

func capital(err error) string {
	text := err.Error()
	if strings.HasPrefix(text, "http") {
		return text
	}
	first := []rune(text)[0]
	return strings.ToUpper(string(first)) + text[len(string(first)):]
}

func (b *roomBrowser) refresh() {
	if b.work.Poll(); b.work.Busy() || time.Now().Before(b.due) {
		return
	}
	b.work.Add(func() func() {
		list, err := rooms.List(context.Background(), b.address)
		return func() {
			b.list, b.loaded, b.problem, b.due = list, true, "", time.Now().Add(refreshEvery)
			if err != nil {
				b.problem = capital(err) + "."
			}
		}
	})
}

func (m *Menu) openPrivateRoom() {
	b := m.browser
	b.opening = true
	var password string
	if b.locked || rooms.Encrypted(b.address) {
		password = m.JoinPassword(b.address)
	}
	b.work.Add(func() func() {
		code, err := rooms.Open(context.Background(), b.address, b.key, password)
		return func() {
			switch b.opening, b.opened = false, code; {
			case errors.Is(err, netcode.ErrPassword):
				b.locked = true
				advice := "Type this host's password above, and press again."
				if password != "" {
					advice = "Wrong password. Correct it above, and press again."
				} else if !rooms.Encrypted(b.address) {
					advice += " Without https it is sent unencrypted."
				}
				m.Tell(advice, ui.Warn)
			case err != nil:
				m.Tell(capital(err)+".", ui.Bad)
			}
		}
	})
}

// browsing shows the rooms. It reports whether one was picked, whose address is then in the field.
func (m *Menu) browsing(card ui.Rect) (join bool) {
	f, b := &m.form, m.browser
	waiting := !b.loaded
	if b.refresh(); waiting && len(b.list.Rooms) > 0 {
		f.Focus = "join " + b.list.Rooms[0].Name
	}
	r := m.card(card, "Rooms at "+session.Public(b.address))
	footer := ui.Rect{X: r.X, Y: r.Y + r.H - 48, W: r.W, H: 40}
	r.H -= 56

	var picked string
	if b.loaded && b.problem == "" {
		picked = m.roomRows(r)
	} else {
		words, style := "Asking the host…", ui.Style{Size: 15, Color: ui.Muted, Align: ui.Center}
		if b.loaded {
			words, style.Color = b.problem, ui.Warn
		}
		r.CutTop(r.H / 3)
		f.Lines(&r, f.Wrap(words, r.W, style), style)
	}
	if b.list.PrivateRooms {
		label := "New private room"
		if b.opening {
			label = "Opening…"
		}
		if f.Action("private", footer.CutRight(200), label, true) && !b.opening {
			m.openPrivateRoom()
		}
		footer.CutRight(14)
		f.Label(footer, "You get a link to share, and can kick and ban.", ui.Style{Size: 12, Color: ui.Muted, Align: ui.Right})
	}
	if b.opened != "" {
		picked = rooms.Address(b.address, b.opened, false)
	}
	if f.Action("back", footer.CutLeft(100), "Back", false) || f.Back() {
		m.browser, f.Focus = nil, "address"
		f.Debounce()
	}
	if picked != "" {
		m.browser = nil
		m.Retry(picked)
	}
	return picked != ""
}

// roomRows returns the address of the room that was picked, or "".
func (m *Menu) roomRows(r ui.Rect) (picked string) {
	const height = 44
	f, b := &m.form, m.browser
	ids := make([]string, len(b.list.Rooms))
	for i, room := range b.list.Rooms {
		ids[i] = "join " + room.Name
	}
	first, rows := f.Scroll(&b.scroll, r, ids, height)
	for i := first; i < first+rows; i++ {
		room, line := b.list.Rooms[i], r.CutTop(height)
		f.Fill(ui.Rect{X: line.X, Y: line.Y, W: line.W, H: 1}, ui.Fade(ui.Edge, 0.6))
		line = line.Inset(0, 7)
		label, lamp, crowd := "Join", ui.Edge, "empty"
		if room.Players > 0 {
			lamp, crowd = ui.Good, fmt.Sprintf("%d of %d playing", room.Players, room.MaxPlayers)
		}
		if room.Spectators > 0 {
			crowd += fmt.Sprintf(" · %d watching", room.Spectators)
		}
		if room.Players >= room.MaxPlayers {
			label = "Full" // a seat whose player is away may still yield
		}
		if f.Action(ids[i], line.CutRight(72), label, false) {
			picked = rooms.Address(b.address, room.Name, false)
		}
		line.CutRight(8)
		if box := line.CutRight(72); b.list.Watching && room.Players > 0 && f.Action("watch "+room.Name, box, "Watch", false) {
			picked = rooms.Address(b.address, room.Name, true)
		}
		f.Mark(ui.Disc, line.X+6, line.Y+line.H/2, 4, lamp)
		line.CutLeft(22)
		f.Label(line.CutLeft(150), "Room "+room.Name, ui.Style{Size: 15, Bold: true})
		f.Label(line.CutLeft(140), room.Title, ui.Style{Size: 14})
		f.Label(line, crowd, ui.Style{Size: 13, Color: ui.Muted})
	}
	return picked
}
