package hud

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/prefs"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

var screen = ui.Rect{W: 1000, H: 600}

// rig works the HUD of player 1 without a display, and notes what it sends.
type rig struct {
	*HUD
	keys []ebiten.Key // that go down in this frame
	sent []any
}

func newRig(room *session.News) *rig {
	room.Manifest = scene.Manifest{Name: "hello", Title: "Hello", Width: scene.Width, Height: scene.Height}
	r := &rig{}
	r.HUD = New(Game{Room: room, Settings: &prefs.Settings{}, Send: func(command any) error { r.sent = append(r.sent, command); return nil }})
	r.pressed = func(keys ...ebiten.Key) bool {
		return slices.ContainsFunc(keys, func(key ebiten.Key) bool { return slices.Contains(r.keys, key) })
	}
	r.back = func() bool { return r.pressed(ebiten.KeyEscape) }
	return r
}

func (r *rig) frame(pointer ui.Pointer, keys ...ebiten.Key) {
	r.keys = keys
	r.form.Focus = "" // a field with the focus starts the input method, which needs a running game
	r.Update(Frame{State: netcode.Playing, Player: 1, Screen: screen, Free: Body(screen), Unit: 1, Pointer: pointer})
}

func (r *rig) press(key ebiten.Key) { r.frame(ui.Pointer{}, key) }

// kickButtons clicks all over the list of players, and returns a click for each Kick and
// Ban. It leaves the list open, and needs synctest's clock.
func (r *rig) kickButtons() map[scene.Kick]ui.Pointer {
	buttons := map[scene.Kick]ui.Pointer{}
	r.toggle(playersPanel)
	for y := 180.0; y < screen.H-180; y += 16 {
		for x := 200.0; x < screen.W-200; x += 40 {
			click := ui.Pointer{X: x, Y: y, Pressed: true}
			r.frame(click)
			buttons[r.kicking] = click
			r.panel, r.kicking = playersPanel, scene.Kick{}
			time.Sleep(time.Second)
		}
	}
	delete(buttons, scene.Kick{})
	return buttons
}

func TestOnlyTheHostMayKickOthersAndBanThoseWhoAreNoBots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := room("Al", "Bo", "Bot")
		room.Roster.Members[2].Bot = true
		room.Roster.Spectators = []scene.Member{{Player: 9, Name: "Cy"}}
		room.Roster.Host = 1
		got := newRig(room).kickButtons()
		want := []scene.Kick{{Player: 2}, {Player: 2, Ban: true}, {Player: 3}, {Player: 9}, {Player: 9, Ban: true}}
		if len(got) != len(want) || slices.ContainsFunc(want, func(k scene.Kick) bool { return !got[k].Pressed }) {
			t.Errorf("the host is offered %+v", slices.Collect(maps.Keys(got)))
		}

		replay := newRig(room)
		replay.game.Playback = &Playback{Length: time.Minute}
		if got := replay.kickButtons(); len(got) > 0 {
			t.Errorf("the host's replay offers %+v", got)
		}
		room.Roster.Host, room.Roster.Leader = 2, 1
		if got := newRig(room).kickButtons(); len(got) > 0 {
			t.Errorf("a guest is offered %+v", got)
		}
	})
}

func TestKickAndBanAskFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := room("Al", "Bo")
		room.Roster.Host = 1
		r := newRig(room)
		buttons, kick, ban := r.kickButtons(), scene.Kick{Player: 2}, scene.Kick{Player: 2, Ban: true}
		click := func(what string, button scene.Kick, after time.Duration, want ...any) {
			t.Helper()
			time.Sleep(after)
			r.sent = nil
			if r.frame(buttons[button]); !slices.Equal(r.sent, want) {
				t.Errorf("%s sent %+v, want %+v", what, r.sent, want)
			}
		}
		click("the first click", kick, time.Second)
		click("a double click", kick, 200*time.Millisecond)
		click("the answer", kick, time.Second, kick)
		click("a click after the answer", kick, time.Second)
		click("Ban while Kick asks", ban, time.Second)
		r.press(ebiten.KeyTab)
		r.press(ebiten.KeyTab)
		click("Ban after the list was closed", ban, time.Second)
		click("the answer", ban, time.Second, ban)
	})
}

func TestADigitSwitchesTheSceneOnlyWhileNothingIsOpen(t *testing.T) {
	for name, c := range map[string]struct {
		open func(*rig)
		want []any
	}{
		"nothing": {func(*rig) {}, []any{scene.Switch{Scene: 1}, scene.Switch{Scene: 2}}},
		"menu":    {open: func(r *rig) { r.press(ebiten.KeyEscape) }},
		"help":    {open: func(r *rig) { r.press(ebiten.KeyF1) }},
		"players": {open: func(r *rig) { r.press(ebiten.KeyTab) }},
		"chat":    {open: (*rig).openChat},
	} {
		room := room("Al")
		room.Roster.Leader, room.Roster.Scenes = 1, []string{"Hello", "Circle", "Physics"}
		r := newRig(room)
		c.open(r)
		for _, key := range []ebiten.Key{ebiten.KeyDigit2, ebiten.KeyNumpad3, ebiten.KeyDigit4} {
			r.press(key)
		}
		if !slices.Equal(r.sent, c.want) {
			t.Errorf("with %s open, it sent %+v", name, r.sent)
		}
	}
}

func TestEscapeDropsTheDraftAndAStrayClickKeepsIt(t *testing.T) {
	r := newRig(room("Al"))
	r.openChat()
	r.chat.field.Set("never mind")
	if r.frame(ui.Pointer{X: 300, Y: 300, Pressed: true}); r.HasKeys() || r.chat.field.Text() != "never mind" {
		t.Errorf("after a click, chat is open: %v, with %q", r.chat.open, r.chat.field.Text())
	}
	r.openChat()
	r.press(ebiten.KeyEscape)
	if r.frame(ui.Pointer{}); r.HasKeys() || r.chat.field.Text() != "" || len(r.sent) > 0 {
		t.Errorf("after Escape, chat is open: %v, with %q; the panel is %d, and it sent %+v", r.chat.open, r.chat.field.Text(), r.panel, r.sent)
	}
}

func TestADigitAsksBeforeItEndsAMatch(t *testing.T) {
	room := room("Al")
	room.Roster.Leader, room.Roster.Scenes, room.Board.Phase = 1, []string{"Hello", "Circle"}, scene.Play
	r := newRig(room)
	if r.press(ebiten.KeyDigit2); len(r.sent) > 0 || r.panel != questionPanel {
		t.Fatalf("it sent %+v, and the panel is %d", r.sent, r.panel)
	}
	if r.question.then(); !slices.Equal(r.sent, []any{scene.Switch{Scene: 1}}) {
		t.Errorf("the answer sent %+v", r.sent)
	}
}

func TestABanSaysWhomElseItHits(t *testing.T) {
	room := room("Al", "Bo", "Cy", "Di", "Ed")
	room.Moderation.Households = [][]int{{1, 2}, {3, 4}}
	r := newRig(room)
	r.frame(ui.Pointer{})
	for player, want := range map[int]string{2: "only their name", 3: "keeps out Di after", 5: "Nobody from their address"} {
		if got := r.reachOfBan(player); !strings.Contains(got, want) {
			t.Errorf("player %d: %q", player, got)
		}
	}
}
