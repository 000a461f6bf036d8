package menu

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/form"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/scenes/scene"
)

// listWithin is how long a hub has to send its list.
const listWithin = 8 * time.Second

// bareCode matches the code of an invitation that is typed without its hub.
var bareCode = regexp.MustCompile(`^[2-9][[:alnum:]]{3}([- ]?[[:alnum:]]{4}){2}([- ]?[[:alnum:]])?$`)

// hubChoice is the hub's field, and what a host wants of that hub.
type hubChoice struct {
	field          form.Field
	invite, listed bool
}

// SetHub fills in the hub's field, unless it holds one already.
func (m *Menu) SetHub(url string) {
	if m.hub.field.Text() == "" {
		m.hub.field.Set(url)
	}
}

// SetVia fills in the hub's field, and ticks the boxes that host through it.
func (m *Menu) SetVia(via session.Via) {
	m.SetHub(via.URL)
	m.hub.invite, m.hub.listed = via.URL != "", via.Listed
}

// Hub returns the hub in the field, as [hub.Locate] takes it, or "" if that holds none.
func (m *Menu) Hub() string {
	text := strings.TrimSpace(m.hub.field.Text())
	url, err := hub.ParseURL(text)
	if err == nil && !strings.ContainsAny(text, ":/") {
		return text // a name, at which https is still to be tried
	}
	return url
}

func (m *Menu) hubField(r ui.Rect) {
	m.form.Caption(&r, "Hub, for friends in other homes")
	if m.form.Input("hub", r.CutTop(fieldHeight), &m.hub.field) {
		m.hub.invite, m.form.Focus = m.hub.field.Text() != "", "host"
	}
}

// hubBoxes keeps "listed" from being ticked without "invite".
func (m *Menu) hubBoxes(r ui.Rect) {
	h := &m.hub
	m.form.Check("via", r.CutTop(r.H/2), "Invite through the hub", &h.invite)
	h.listed = h.listed && h.invite
	m.form.Check("listed", r, "List it there for all", &h.listed)
	h.invite = h.invite || h.listed
}

// needHub returns the hub, or else asks for one and returns "".
func (m *Menu) needHub() string {
	_, err := hub.ParseURL(m.hub.field.Text())
	switch {
	case strings.TrimSpace(m.hub.field.Text()) == "":
		m.Tell("Type the address of a hub: a machine on the internet that runs game -hub.", ui.Warn)
	case err != nil:
		m.Tell(err.Error(), ui.Warn)
	default:
		return m.Hub()
	}
	m.form.Focus = "hub"
	return ""
}

// withHub adds the hub to a choice that needs it. It reports false if there is none.
func (m *Menu) withHub(choice *Choice) bool {
	code := strings.TrimSpace(choice.Address)
	if hosting := code == ""; hosting && !m.hub.invite || !hosting && !bareCode.MatchString(code) {
		return true
	}
	url := m.needHub()
	if code == "" {
		choice.Via = session.Via{URL: url, Listed: m.hub.listed}
	} else {
		choice.Address, choice.Via.URL = code, url
	}
	return url != ""
}

// listHub asks the hub in the field for its listed games.
func (m *Menu) listHub() {
	url := m.needHub()
	if url == "" {
		return
	}
	m.search.start("Asking the hub…", func() (string, []entry) {
		ctx, cancel := context.WithTimeout(context.Background(), listWithin)
		defer cancel()
		var games []hub.Listing
		found, err := hub.Locate(ctx, url)
		if err == nil {
			games, err = hub.List(ctx, found, scene.Game().Name)
		}
		if err != nil {
			return "No list: " + err.Error(), nil
		}
		return describeListed(games)
	})
}

func describeListed(games []hub.Listing) (status string, found []entry) {
	for _, g := range games {
		found = append(found, entry{
			address: g.Invitation, name: g.About, locked: g.Password,
			remark: remark(g.Players, g.MaxPlayers, g.Ping, g.Password),
		})
	}
	switch len(found) {
	case 0:
		return "Nobody has listed a game on the hub", nil
	case 1:
		return "1 game on the hub", found
	}
	return fmt.Sprintf("%d games on the hub", len(found)), found
}
