package session

import (
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func (tb *table) enter(options netcode.ClientOptions) *guest {
	g := tb.arriveWith(options)
	tb.Run(time.Second)
	return g
}

func wantKicked(t *testing.T, g *guest, text string) {
	t.Helper()
	if err := g.Err(); !errors.Is(err, netcode.ErrKicked) || !strings.Contains(err.Error(), text) {
		t.Errorf("the guest has %v; want a kick that says %q", err, text)
	}
}

func TestThePrivateRoomsFirstComerKicksAndBans(t *testing.T) {
	tb := newTable(t, roomConfig{})
	code, err := tb.Server.OpenRoom(netcode.RoomOptions{Private: true})
	check(t, err)
	enter := func(name string) *guest { return tb.enter(netcode.ClientOptions{Name: name, Room: code}) }
	ann, bob := enter("Ann"), enter("Bob")

	ann.Freeze(8 * time.Second)
	tb.Run(6 * time.Second)
	bob.said()
	tb.send(bob, scene.Kick{Player: 1, Ban: true})
	want(t, bob.said(), "Only Ann can kick")
	tb.Run(7 * time.Second)

	ann.said()
	tb.send(ann, scene.Kick{Player: 2})
	wantKicked(t, bob, "Ann kicked you")
	bob = enter("Bob")
	tb.send(ann, scene.Kick{Player: 2, Ban: true})
	wantKicked(t, bob, "Ann banned you")

	tb.calls = nil
	wantKicked(t, enter("Bob"), "banned")
	wantKicked(t, tb.enter(netcode.ClientOptions{Name: "Bob", Room: code, Spectate: true}), "banned")
	check(t, errors.Join(enter("Cy").Err(), tb.seat("Bob").Err()))
	want(t, tb.calls, "rounds join Cy", "rounds join Bob") // the second is in the public room
	want(t, ann.said(), "Bob was kicked", "Bob joined", "Bob was banned", "Cy joined")
}

func TestNobodyKicksInADedicatedServersPublicRoom(t *testing.T) {
	tb := newTable(t, roomConfig{})
	ann, bob := tb.seat("Ann"), tb.seat("Bob")
	tb.send(ann, scene.Kick{Player: 2, Ban: true})
	check(t, bob.Err())
}

func TestASpectatorSeesAndChatsButNeitherPlaysNorLeads(t *testing.T) {
	tb := newTable(t, roomConfig{})
	eve := tb.enter(netcode.ClientOptions{Name: "Eve", Spectate: true})
	ann := tb.seat("Ann")
	tb.send(eve, scene.Say{Text: "go on"}, scene.Switch{Scene: 1})
	tb.send(ann, scene.Switch{Scene: 1})
	want(t, tb.calls, "rounds join Ann", "rounds close", "free join Ann")
	want(t, eve.said(), "Eve is watching", "Ann joined", "Eve: go on", "Only Ann can switch the scene", "Ann switched to FREE")
	want(t, ann.Roster.Members, scene.Member{Player: 1, Name: "Ann"})
	want(t, ann.Roster.Spectators, scene.Member{Player: eve.Last.Player, Name: "Eve"})
	if len(eve.Last.Entities) != 2+1 || eve.Last.Own != 0 {
		t.Errorf("the spectator sees %+v", eve.Last)
	}
}

func TestABotIsKnownByItsJoinDataFromTheFirstRoster(t *testing.T) {
	tb := newTable(t, roomConfig{})
	bot := tb.enter(netcode.ClientOptions{Name: "Bot", JoinData: botJoinData})
	want(t, bot.Roster.Members, scene.Member{Player: 1, Name: "Bot", Bot: true})
	want(t, []int{bot.heard["scene.Roster"], bot.heard["scene.Line"], bot.Roster.Leader}, 1, 0, 0)
}
