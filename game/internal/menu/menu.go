// Package menu is the screen on which a player picks a name, and hosts or joins.
package menu

import (
	"cmp"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// The least room that the menu needs, in units.
const (
	Width  = 780
	Height = 600
)

const (
	maxBots    = 15 // more would crowd the usual world; -bots takes more
	usualBots  = 3  // so that a first game is never lonely
	maxAddress = 300
	maxSecret  = 200

	fieldHeight = 36
	gutter      = 16
)

// Choice is what the player asks for: a recording to play, a game to join if it has an
// Address, or else one to host.
type Choice struct {
	Recording string // its path
	Address   string
	// WithPassword says that the player pressed Enter in the password field, and so
	// means its text for this host.
	WithPassword bool
	Scene        string
	Open         bool // ask the home router to forward the port
	Bots         int
	Via          session.Via // the hub to register at, or at which Address is a code
}

// Menu holds what has been typed and picked.
type Menu struct {
	// Recent holds the addresses of earlier hosts, latest first.
	Recent []string
	// Recordings is the folder of the saved rounds.
	Recordings string
	// Starting says that a host is being started, so that nothing else is.
	Starting bool
	// Open is the checkbox that asks the home router to forward the port.
	Open bool

	form                    form.Form
	name, address, password form.Field
	scope                   passwordScope
	scenes                  []scene.Scene
	scene, bots             int
	search                  search
	hub                     hubChoice
	list                    form.List
	// One of these takes the place of the cards, unless both are nil.
	browser *roomBrowser
	saved   *savedRounds

	notice string
	tint   color.NRGBA
}

// New returns a menu that offers scenes, with the one named first picked. onText
// hears all text that may need a further font.
func New(scenes []scene.Scene, first string, client netcode.ClientOptions, onText func(string)) *Menu {
	m := &Menu{
		name:     form.Field{Limit: netcode.MaxNameLength, Prompt: "What shall we call you?"},
		address:  form.Field{Limit: maxAddress, Prompt: "An invitation, a code, an address"},
		password: form.Field{Limit: max(maxSecret, len(client.Password)), Prompt: "None", Secret: true},
		scenes:   scenes, bots: usualBots,
		scene: max(0, slices.IndexFunc(scenes, func(s scene.Scene) bool { return s.Name == first })),
	}
	m.hub.field = form.Field{Limit: maxAddress, Prompt: "None"}
	m.form.OnText, m.search.onText = onText, onText
	m.name.Set(client.Name)
	m.password.Set(client.Password)
	m.scope.give(client.Password, "")
	onText(client.Name)
	if client.Name != "" {
		m.form.Focus = "host"
	}
	return m
}

// Name returns the player's name, which may be empty.
func (m *Menu) Name() string { return netcode.CleanText(m.name.Text(), netcode.MaxNameLength) }

// SetName changes it.
func (m *Menu) SetName(name string) { m.name.Set(name) }

// Tell shows a notice until the player next starts a game.
func (m *Menu) Tell(notice string, tint color.NRGBA) {
	m.notice, m.tint = notice, tint
	m.form.OnText(notice)
}

// Retry makes Enter join address again.
func (m *Menu) Retry(address string) {
	m.address.Set(address)
	m.form.Focus = "address"
}

// Debounce ignores the rest of the double click that led here.
func (m *Menu) Debounce() { m.form.Debounce() }

// Draw draws the menu as the last Update left it.
func (m *Menu) Draw(screen *ebiten.Image) { m.form.Draw(screen) }

// Update runs the menu for a frame, on a screen of that many units. It reports
// whether the player made a choice.
func (m *Menu) Update(screen ui.Rect, unit float64) (Choice, bool) {
	f := &m.form
	f.Begin(unit, ui.ReadPointer())
	r := screen.Inset((screen.W-Width)/2+24, (screen.H-Height)/2+14)
	m.header(r.CutTop(112))
	withPassword := m.identity(m.card(r.CutTop(88), ""))
	r.CutTop(gutter)
	cards := r.CutTop(336)
	host, join, recording := false, withPassword, ""
	switch {
	case m.browser != nil:
		join = m.browsing(cards)
	case m.saved != nil:
		recording = m.pickRound(cards)
	default:
		host = m.hosting(m.card(cards.Column(0, 2, gutter), "Host a game"))
		join = m.joining(m.card(cards.Column(1, 2, gutter), "Join a game")) || join
		if f.Action("saved", ui.Rect{X: cards.X + cards.W - 128, Y: cards.Y + 14, W: 110, H: 27}, "Saved rounds", false) {
			m.listRounds()
		}
	}
	f.Label(r.Inset(0, 4), "Tab or ↑ ↓ to move    Enter to choose    F11 for full screen", ui.Style{Size: 12, Color: ui.Muted, Align: ui.Center})
	f.End()

	var choice Choice
	switch {
	case m.Starting:
		f.Blur()
		return choice, false
	case recording != "":
		m.notice = ""
		return Choice{Recording: recording}, true
	case !host && !join:
		return choice, false
	case host:
		choice = Choice{Scene: m.scenes[m.scene].Name, Bots: m.bots, Open: m.Open}
	case strings.TrimSpace(m.address.Text()) == "":
		m.Tell("Type the address that the host sees under Invite, or look for LAN games.", ui.Warn)
		f.Focus = "address"
		return choice, false
	default:
		choice = Choice{Address: m.address.Text(), WithPassword: withPassword}
	}
	if !m.withHub(&choice) {
		return choice, false
	}
	m.notice = ""
	f.Blur()
	return choice, true
}

// header shows the game's name, which makes way for a notice.
func (m *Menu) header(r ui.Rect) {
	f := &m.form
	if m.notice != "" {
		f.Label(r.CutTop(34), "Hindsight", ui.Style{Size: 24, Bold: true, Align: ui.Center})
		f.Notice(&r, m.notice, m.tint)
		return
	}
	const emblem = 96 // a circle and where it has been
	title := ui.Style{Size: 52, Bold: true}
	line := r.CutTop(70)
	x, y := line.X+(line.W-emblem-f.Measure("Hindsight", title))/2, line.Y+line.H/2
	for i, share := range []float64{0.18, 0.42, 1} {
		f.Mark(ui.Disc, x+14+22*float64(i), y, 14+4*float64(i), ui.Fade(stage.PlayerColor(1), share))
	}
	f.Text("Hindsight", x+emblem, y, title)
	f.Label(r.CutTop(22), "Play with friends, on a desktop or in a browser", ui.Style{Size: 15, Color: ui.Muted, Align: ui.Center})
}

// card draws a panel and returns the room in it.
func (m *Menu) card(r ui.Rect, title string) ui.Rect {
	m.form.Panel(r)
	r = r.Inset(18, 10)
	if title != "" {
		m.form.Label(r.CutTop(34), title, ui.Style{Size: 19, Bold: true})
	}
	return r
}

// identity reports whether the player asked to join from the password's field.
func (m *Menu) identity(r ui.Rect) (join bool) {
	f := &m.form
	left, right := r.Column(0, 3, gutter), r.Column(1, 3, gutter)
	f.Caption(&left, "Your name")
	if f.Input("name", left.CutTop(fieldHeight), &m.name) {
		f.Focus = "host"
	}
	f.Caption(&right, "Password, to host or join with")
	if f.Input("password", right.CutTop(fieldHeight), &m.password) {
		if join = m.address.Text() != ""; !join {
			f.Focus = "host"
		}
	}
	m.hubField(r.Column(2, 3, gutter))
	return join
}

func (m *Menu) hosting(r ui.Rect) (host bool) {
	f := &m.form
	if len(m.scenes) == 0 {
		return false
	}
	m.sceneRow(&r, "Games, to play and win", true)
	m.sceneRow(&r, "Demos of the netcode", false)
	top := r.Y + 8
	f.Caption(&r, "Bots")
	step := f.Spinner("bots", r.CutTop(fieldHeight).Column(0, 3, 0), strconv.Itoa(m.bots))
	m.hubBoxes(ui.Rect{X: r.X + r.W/3 + gutter, Y: top, W: 2*r.W/3 - gutter, H: r.Y - top})
	m.bots = min(max(m.bots+step, 0), maxBots)
	r.CutTop(6)
	f.Check("open", r.CutTop(24), "Open to the internet, through my router", &m.Open)
	words, small := "Friends on your network can join, browsers too.", ui.Style{Size: 12, Color: ui.Muted}
	switch {
	case m.Open && m.password.Text() == "":
		words, small.Color = "Set a password above, or anyone can join.", ui.Warn
	case m.Open:
		words = "Anyone with the address and the password can join."
	case m.hub.listed && m.password.Text() == "":
		words = "Anyone who looks at the hub can join."
	case m.hub.invite:
		words = "Friends in any home can join by your link."
	}
	f.Label(r.CutTop(22), words, small)
	label := "Host and play"
	if m.Starting {
		label = "Starting…"
	}
	return f.Action("host", ui.Rect{X: r.X, Y: r.Y + r.H - 48, W: r.W, H: 40}, label, true)
}

// sceneRow offers the games, or the demos, at the top of r.
func (m *Menu) sceneRow(r *ui.Rect, caption string, games bool) {
	var offered []int
	for i, s := range m.scenes {
		if s.Game == games {
			offered = append(offered, i)
		}
	}
	if len(offered) == 0 {
		return
	}
	m.form.Caption(r, caption)
	row := r.CutTop(30)
	for column, i := range offered {
		if m.form.Action("scene "+m.scenes[i].Name, row.Column(column, len(offered), 6), m.scenes[i].Title, i == m.scene) {
			m.scene = i
		}
	}
}

func (m *Menu) joining(r ui.Rect) (join bool) {
	f := &m.form
	f.Caption(&r, "Address")
	row := r.CutTop(fieldHeight)
	browse := row.CutRight(64)
	row.CutRight(8)
	button := row.CutRight(52)
	row.CutRight(8)
	join = f.Input("address", row, &m.address)
	join = f.Action("join", button, "Join", true) || join
	if f.Action("rooms", browse, "Rooms", false) {
		m.browse()
	}
	r.CutTop(10)
	finders := r.CutTop(32)
	if f.Action("find", finders.Column(0, 2, 8), "Find LAN games", false) {
		m.search.start("Looking…", lookOnLAN)
	}
	if f.Action("list", finders.Column(1, 2, 8), "Games on the hub", false) {
		m.listHub()
	}
	r.CutTop(4)
	if picked := m.hosts(r); picked != nil {
		m.address.Set(picked.address)
		if join = !picked.locked || m.JoinPassword(picked.address) != ""; !join {
			m.Tell("That game needs a password. Type it and press Enter.", ui.Warn)
			f.Focus = "password"
		}
	}
	return join
}

// hosts lists those found and then the recent ones, and returns the one picked.
func (m *Menu) hosts(r ui.Rect) (picked *entry) {
	const height, gap = 28, 6
	f := &m.form
	entries := m.search.entries()
	caption := m.search.status
	if len(entries) == 0 && len(m.Recent) > 0 {
		caption = cmp.Or(caption, "Recent hosts")
	}
	for _, address := range m.Recent {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.address == address }) {
			entries = append(entries, entry{address: address, remark: "recent"})
		}
	}
	f.Caption(&r, cmp.Or(caption, "Hosts that you have joined will be listed here"))
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = "at " + e.address
	}
	first, rows := f.Scroll(&m.list, r, ids, height+gap)
	for i := first; i < first+rows; i++ {
		if f.Row(ids[i], r.CutTop(height), entries[i].label(), entries[i].remark) {
			picked = &entries[i]
		}
		r.CutTop(gap)
	}
	return picked
}
