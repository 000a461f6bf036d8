package session

import (
	"errors"
	"fmt"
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

// Names with one initial share an address.
func TestABanSaysWhomElseItHitsSparesTheOwnerAndCanBeLifted(t *testing.T) {
	tb := newTable(t, roomConfig{})
	code, err := tb.Server.OpenRoom(netcode.RoomOptions{Private: true})
	check(t, err)
	enter := func(name string) *guest { return tb.enter(netcode.ClientOptions{Name: name, Room: code}) }
	ann, _, _, bea := enter("Ann"), enter("Al"), enter("Bob"), enter("Bea")
	want(t, []string{fmt.Sprint(ann.Moderation.Households), fmt.Sprint(bea.Moderation.Households)}, "[[1 2] [3 4]]", "[]")

	ann.said()
	tb.send(ann, scene.Kick{Player: 3, Ban: true})
	want(t, ann.said(), "The ban also keeps out Bea after leaving: the address is shared", "Bob was banned")
	wantKicked(t, enter("Ben"), "banned")
	bea.said()
	tb.send(bea, scene.Unban{ID: 1})
	want(t, bea.said(), "Only Ann can lift a ban")

	tb.send(ann, scene.Kick{Player: 2, Ban: true})
	want(t, ann.said(), "Al shares your address, so only that name is banned", "Al was banned")
	want(t, ann.Moderation.Bans, scene.Ban{ID: 1, Name: "Bob"}, scene.Ban{ID: 2, Name: "Al"})
	tb.send(ann, scene.Unban{ID: 1})
	want(t, ann.Moderation.Bans, scene.Ban{ID: 2, Name: "Al"})

	check(t, ann.Close())
	wantKicked(t, enter("Al"), "banned")
	check(t, errors.Join(enter("Ann").Err(), enter("Bob").Err(), bea.Err()))
}

func TestTheOwnerOfAPrivateRoomStillModeratesAfterFiveMinutesAway(t *testing.T) {
	tb := newTable(t, roomConfig{})
	code, err := tb.Server.OpenRoom(netcode.RoomOptions{Private: true})
	check(t, err)
	ann := tb.enter(netcode.ClientOptions{Name: "Ann", Room: code})
	ann.Freeze(5 * time.Minute)
	tb.Run(4*time.Minute + 50*time.Second)
	bob := tb.enter(netcode.ClientOptions{Name: "Bob", Room: code})
	tb.Run(15 * time.Second)
	tb.send(ann, scene.Kick{Player: 2})
	wantKicked(t, bob, "Ann kicked you")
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
