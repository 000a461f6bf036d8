package hud

import (
	"fmt"
	"math"

	"github.com/atotto/clipboard"
	"github.com/skip2/go-qrcode"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/task"
)

type invitation struct {
	forwarding   Forwarding
	registration Registration
	shown        int // index in the HUD's invitations
	url          string
	modules      [][]bool // of url's QR code, with its quiet border
	copying      task.Queue
	offered      bool // the first roster has been looked at
}

// Forwarding is what has come of asking the home router to forward the port. The
// zero value says that it was not asked.
type Forwarding struct {
	Waiting bool
	Outside session.Invitation // if it does forward
	Problem string             // if it does not
}

// Forwarded shows the latest state of the forwarding.
func (h *HUD) Forwarded(state Forwarding) {
	h.invitation.forwarding, h.invitation.shown = state, 0
	switch {
	case state.Problem != "":
		h.Toast("Not open to the internet. " + state.Problem)
	case !state.Waiting:
		h.Toast("Open to the internet at " + state.Outside.Address + ". Invite has the link.")
	}
}

// inPrivateRoom reports whether the player is a remote host's guest, in a private room.
func (h *HUD) inPrivateRoom() bool { return h.game.InviteTo != nil && h.game.Room.Roster.Private }

func (h *HUD) canInvite() bool { return len(h.game.Invitations) > 0 || h.inPrivateRoom() }

// offerInvitation shows the link to one who arrives alone in a private room, and closes it if
// a reconnection has led into another room.
func (h *HUD) offerInvitation() {
	members := h.game.Room.Roster.Members
	if v := &h.invitation; !v.offered && len(members) > 0 {
		if v.offered = true; len(members) == 1 && h.inPrivateRoom() && !h.Watching() {
			h.toggle(invitePanel)
		}
	}
	if h.panel == invitePanel && !h.canInvite() {
		h.toggle(invitePanel)
	}
}

// invitations returns the ways in, with those from the internet first.
func (h *HUD) invitations() (all []session.Invitation) {
	if h.inPrivateRoom() {
		return []session.Invitation{h.game.InviteTo(h.game.Room.Roster.Room)}
	}
	for _, way := range []session.Invitation{h.invitation.registration.Invitation, h.invitation.forwarding.Outside} {
		if way.URL != "" {
			all = append(all, way)
		}
	}
	return append(all, h.game.Invitations...)
}

// reach says from where an invitation works, and whether that deserves a warning.
func (h *HUD) reach(way session.Invitation) (words string, warn bool) {
	switch state, hub := h.invitation.forwarding, h.invitation.registration; {
	case way == hub.Invitation:
		return hub.reach()
	case way == state.Outside && !h.game.Locked:
		return "This works from the internet. There is no password, so anyone can join.", true
	case way == state.Outside:
		return "This works from the internet.", false
	case way.Loopback:
		return "This address works on this machine alone.", true
	case h.inPrivateRoom():
		return "This room is private: nobody gets in without its code.", false
	case state.Problem != "":
		return "This works on your own network alone. " + state.Problem, true
	case hub.Problem != "":
		return "This works on your own network alone. " + hub.Problem, true
	case state.Waiting:
		return "This works on your own network. Asking the router to open it to the internet…", false
	case state.Outside.URL != "" || hub.Invitation.URL != "":
		return "This works on your own network.", false
	}
	return "This works on your own network. For friends elsewhere, host through a hub, or tick “Open to the internet”.", false
}

func (h *HUD) invite() {
	const tall = 200 // the room for the QR code
	f, v, all := &h.form, &h.invitation, h.invitations()
	v.copying.Poll()
	shown, large := all[v.shown], 0.0
	if shown.Code != "" {
		large = 64
	}
	r := h.dialog("Invite friends", 590, tall+56+large)
	f.Label(r.CutTop(large), shown.Code, ui.Style{Size: min(44, r.W/12), Color: ui.Accent, Bold: true, Align: ui.Center})
	r.CutTop(8)
	side := min(tall, 0.34*r.W) // beside the overlay in a small window, the words need the room
	code := r.CutRight(side)
	r.CutRight(20)
	h.qrCode(code.CutTop(side), shown.URL)
	f.Label(code.CutTop(30), "Scan with a phone", ui.Style{Size: 12, Color: ui.Muted, Align: ui.Center})

	h.copyLine(&r, "In a browser, open", shown.URL)
	h.copyLine(&r, "With the game, run", shown.Command)
	note := ui.Style{Size: 12, Color: ui.Muted}
	words, warn := h.reach(shown)
	if warn {
		note.Color = ui.Warn
	}
	if h.game.Locked {
		words += " Tell them the password too."
	}
	r.CutTop(4)
	f.Lines(&r, f.Wrap(words, r.W, note), note)
	if len(all) > 1 {
		label := fmt.Sprintf("Address %d of %d", v.shown+1, len(all))
		v.shown = (v.shown + f.Spinner("address", cutBottom(&r, 30), label) + len(all)) % len(all)
	}
}

// copyLine shows text to pass on at the top of r, and takes it off r.
func (h *HUD) copyLine(r *ui.Rect, caption, text string) {
	f, v := &h.form, &h.invitation
	f.Caption(r, caption)
	line := r.CutTop(34)
	r.CutTop(8)
	if f.Action(caption, line.CutRight(60), "Copy", false) && !v.copying.Busy() {
		v.copying.Add(func() func() {
			if clipboard.WriteAll(text) != nil {
				return func() { h.Toast(form.ClipboardError()) }
			}
			return func() { h.Toast("Copied") }
		})
	}
	line.CutRight(8)
	f.Round(line, 4, ui.Backdrop)
	line = line.Inset(10, 0)
	style := ui.Style{Size: 15, Color: ui.Accent, Bold: true}
	for style.Size > 9 && f.Measure(text, style) > line.W {
		style.Size-- // an invitation, or an IPv6 address
	}
	f.Label(line, text, style)
}

func (h *HUD) qrCode(r ui.Rect, url string) {
	v := &h.invitation
	if v.url != url {
		code, err := qrcode.New(url, qrcode.Medium)
		if err != nil {
			return // only for thousands of characters
		}
		v.url, v.modules = url, code.Bitmap()
	}
	// Modules of whole pixels, dark on light, as cameras read best.
	count := float64(len(v.modules))
	step := math.Floor(r.W*h.now.Unit/count) / h.now.Unit
	h.form.Round(r, 8, ui.Ink)
	r = centred(r, step*count, step*count)
	r.X, r.Y = math.Round(r.X*h.now.Unit)/h.now.Unit, math.Round(r.Y*h.now.Unit)/h.now.Unit
	for y, row := range v.modules {
		for x, dark := range row {
			if dark {
				h.form.Fill(ui.Rect{X: r.X + float64(x)*step, Y: r.Y + float64(y)*step, W: step, H: step}, ui.Backdrop)
			}
		}
	}
}
