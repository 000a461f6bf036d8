// Package hud is all that surrounds the world in a game: the bars, the scoreboard,
// chat and the panels.
package hud

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/controls"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/prefs"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// Game is the game that a HUD shows.
type Game struct {
	Room *session.News
	// Place says where it is played, as in "Connecting to …".
	Place string
	// Invitations is set for the host's own player, and Playback for a replay.
	Invitations []session.Invitation
	Playback    *Playback
	Locked      bool // those invited need a password
	// InviteTo is set for a remote host. It gives the way into a private room there.
	InviteTo func(room string) session.Invitation
	// Send passes a command to the host.
	Send func(command any) error
	// OnText hears typed text, which may need a further font.
	OnText func(string)
	// Settings is what the player has chosen, and Remember changes it.
	Settings *prefs.Settings
	Remember func(change func(*prefs.Settings))
}

// Frame is the state that the HUD needs for one frame.
type Frame struct {
	State   netcode.State
	Time    time.Duration // the render time
	Player  int
	Loading float64 // as in netcode.Frame

	Succession netcode.Succession
	Overlay    bool

	// Screen is the window, and Free the part of its [Body] that the debug overlay
	// leaves. Both are in units of Unit pixels.
	Screen, Free ui.Rect
	Unit         float64
	Pointer      ui.Pointer
}

// Request is something that the player asks of the window.
type Request int

// The requests.
const (
	Nothing Request = iota
	Leave
	End      // the game, for everyone
	TakeOver // as its host
	ToggleOverlay
	ToggleFullScreen
	TakeSeat // a spectator wants to play
	SaveRound
)

// HUD holds what is open, and the picture of the last Update.
type HUD struct {
	game    Game
	now     Frame
	form    form.Form
	request Request

	// pressed and back are controls.Pressed and the form's Back, except in tests.
	pressed func(...ebiten.Key) bool
	back    func() bool

	layout     layout
	panel      panel
	chat       chatBox
	playerList form.List
	kicking    scene.Kick // of the button that has been pressed once
	invitation invitation
	question   question
	settings   settingsForm

	askedToHost bool      // since the host was lost
	downSince   time.Time // while the connection is down
	toast       string
	toastUntil  time.Time
}

// New returns a HUD with nothing open.
func New(game Game) *HUD {
	h := &HUD{game: game}
	h.form.OnText, h.pressed, h.back = game.OnText, controls.Pressed, h.form.Back
	h.settings.name.Limit, h.settings.name.Prompt = netcode.MaxNameLength, "What shall we call you?"
	h.chat.field.Limit, h.chat.field.Prompt = scene.MaxSay, "Say something"
	return h
}

// Update runs the HUD for a frame.
func (h *HUD) Update(now Frame) Request {
	h.now, h.request = now, Nothing
	h.layout = arrange(now.Free, now.Overlay, h.game.Room.Manifest)

	h.sendChat()

	f := &h.form
	f.Begin(now.Unit, now.Pointer)
	if h.game.Room.Manifest.Name == "" && h.game.Playback == nil {
		h.connecting()
	} else {
		h.offerInvitation()
		h.offerTakeOver()
		h.shortcuts()
		h.topBar()
		h.bottomBar()
		h.matchBar()
		h.sidebar()
		h.banner()
		h.showPanel()
	}
	h.alerts()
	f.End()
	return h.request
}

// Draw draws the HUD as the last Update left it.
func (h *HUD) Draw(screen *ebiten.Image) { h.form.Draw(screen) }

// Debounce ignores the rest of the double click that led here.
func (h *HUD) Debounce() { h.form.Debounce() }

// Close lets go of the keyboard. Call it when the game is left.
func (h *HUD) Close() { h.form.Blur() }

// Arena returns the pixels that the world may take. It reads the manifest anew,
// since the scene may have changed after the last Update.
func (h *HUD) Arena() ui.Rect {
	r, unit := arrange(h.now.Free, h.now.Overlay, h.game.Room.Manifest).world, h.now.Unit
	return ui.Rect{X: r.X * unit, Y: r.Y * unit, W: r.W * unit, H: r.H * unit}
}

// HasKeys reports whether the keys and gamepads are the HUD's and not the game's.
func (h *HUD) HasKeys() bool { return h.chat.open || h.panel != noPanel }

// HasPointer reports the same of the mouse.
func (h *HUD) HasPointer() bool { return h.panel != noPanel || h.form.Holding() }

// Toast shows a message for about as long as it takes to read.
func (h *HUD) Toast(message string) {
	const least, perLetter = 1500 * time.Millisecond, 50 * time.Millisecond
	h.toast, h.toastUntil = message, time.Now().Add(least+time.Duration(len(message))*perLetter)
}

// shortcuts reads the keys that work outside chat.
func (h *HUD) shortcuts() {
	if h.chat.open || h.settings.binding != "" {
		return
	}
	keys := h.keys()
	letter := func(l string) bool { return h.panel != settingsPanel && keys.Shortcut(l) } // it has a field
	switch {
	case h.panel != noPanel && h.back():
		h.toggle(h.panel)
	case h.pressed(ebiten.KeyEscape), controls.PadPressed(ebiten.StandardGamepadButtonCenterRight):
		h.toggle(menuPanel)
	case h.pressed(ebiten.KeyTab) && !ebiten.IsKeyPressed(ebiten.KeyAlt) && (h.panel == noPanel || h.panel == playersPanel),
		controls.PadPressed(ebiten.StandardGamepadButtonCenterLeft):
		h.toggle(playersPanel)
	case h.pressed(ebiten.KeyF1), letter("h"):
		h.toggle(helpPanel)
	case letter("i") && h.canInvite():
		h.toggle(invitePanel)
	case letter("m"):
		h.toggleSound()
	case letter("f"):
		h.request = ToggleFullScreen
	case h.panel == noPanel && (letter("r") || controls.PadPressed(ebiten.StandardGamepadButtonRightTop)):
		h.toggleReady()
	case h.panel == noPanel && letter("p"):
		h.togglePause()
	case h.form.Entered() && h.panel == noPanel && h.game.Playback == nil:
		h.openChat()
	}
	for i := range min(len(h.game.Room.Roster.Scenes), 9) {
		if h.panel == noPanel && h.pressed(ebiten.KeyDigit1+ebiten.Key(i), ebiten.KeyNumpad1+ebiten.Key(i)) {
			h.switchScene(i)
		}
	}
}

// Watching reports whether the player is a spectator.
func (h *HUD) Watching() bool {
	return slices.ContainsFunc(h.game.Room.Roster.Spectators, func(m scene.Member) bool { return m.Player == h.now.Player })
}

// picksScenes reports whether the player may switch scene, and leads whether they direct the matches.
func (h *HUD) picksScenes() bool {
	return h.game.Playback == nil && h.game.Room.Roster.Leader == h.now.Player
}

func (h *HUD) leads() bool { return h.game.Playback == nil && h.game.Room.Roster.Host == h.now.Player }

func (h *HUD) keys() controls.Keys { return h.game.Settings.Keys }

func (h *HUD) switchScene(index int) {
	room := h.game.Room
	title := room.Roster.Scenes[index]
	switch leader, ok := room.Member(room.Roster.Leader); {
	case title == room.Manifest.Title:
	case h.picksScenes() && underWay(room.Board):
		h.ask("Switch to "+title+"?", "This ends the match for everyone. The evening's wins stay.", "Switch",
			func() { h.send(scene.Switch{Scene: index}) })
	case h.picksScenes():
		h.send(scene.Switch{Scene: index})
	case ok && h.game.Playback == nil:
		h.Toast(leader.Name + " picks the scene")
	}
}

// send tells the player if a command cannot be sent.
func (h *HUD) send(command any) {
	if err := h.game.Send(command); err != nil {
		h.Toast("Not sent: " + err.Error())
	}
}

// connecting stands in for everything until there is a world.
func (h *HUD) connecting() {
	f := &h.form
	r := centred(h.now.Screen, 440, 150)
	f.Panel(r)
	r = r.Inset(20, 18)
	h.pulse(r.CutTop(30))
	f.Label(r.CutTop(40), cmp.Or(h.loading(), "Connecting to "+h.game.Place), ui.Style{Size: 17, Align: ui.Center})
	if f.Action("cancel", centred(r, 120, 32), "Cancel", false) || h.back() {
		h.request = Leave
	}
}

// loading tells of a big set-up that is under way, or is empty.
func (h *HUD) loading() string {
	if h.now.Loading == 0 {
		return ""
	}
	return fmt.Sprintf("Loading the scene: %d%%", int(100*h.now.Loading))
}

// pulse shows that the window is alive while it waits.
func (h *HUD) pulse(r ui.Rect) {
	const dots, beat = 3, 900 // ms
	for i := range int64(dots) {
		since := (time.Now().UnixMilli() + beat - i*beat/dots) % beat
		h.form.Mark(ui.Disc, r.X+r.W/2+float64(i-1)*18, r.Y+r.H/2, 5, ui.Fade(ui.Accent, 1-0.85*float64(since)/beat))
	}
}

func (h *HUD) alerts() {
	r := h.layout.free.Inset(margin, 16)
	alert := func(words string, tint color.NRGBA) {
		box := centred(r, h.form.Measure(words, ui.Style{Size: 14})+48, r.H)
		h.form.Notice(&box, words, tint)
		r.CutTop(box.Y - r.Y + 8)
	}
	switch heir := h.now.Succession.Heir; {
	case h.now.State != netcode.Reconnecting:
		h.downSince = time.Now()
	case h.now.Succession.Moving:
		alert("The host has gone. The game moves to "+heir+"…", ui.Accent)
	case heir != "" && time.Since(h.downSince) < takeOverWithin:
		alert("The host does not answer. If it has gone, "+heir+" takes over.", ui.Warn)
	default:
		left := max(netcode.ResumeWithin-time.Since(h.downSince), 0)
		alert(fmt.Sprintf("The connection is down. Trying for %.0f more seconds; Esc to leave.", left.Seconds()), ui.Warn)
	}
	if closes := h.game.Room.Roster.Closes; closes != 0 {
		alert("The host shuts down in "+clock(max(time.Duration(closes)*time.Millisecond-h.now.Time+time.Second-1, 0)), ui.Warn)
	}
	if words := h.loading(); words != "" {
		alert(words, ui.Accent)
	}
	if time.Now().Before(h.toastUntil) {
		alert(h.toast, ui.Accent)
	}
}
