package session

import (
	"slices"
	"time"

	"example.com/hindsight/scenes/scene"
)

const (
	// maxAddedBots is the number of bots in a room from which its leader can add no more. Each is a
	// whole client in the host's process, and a private room's leader may be a stranger.
	maxAddedBots = 15
	// The burst fills two teams.
	newBotEvery = time.Second
	newBotBurst = 12
)

// isLeaders reports whether a command is one that only [scene.Roster.Host] may give.
func isLeaders(by *member, command any) bool {
	switch command := command.(type) {
	case scene.Start, scene.Stop, scene.Pause, scene.Shuffle, scene.Terms:
		return true
	case scene.Pick:
		return command.Player != 0 && command.Player != by.ID()
	}
	return false
}

// directs reports whether a member directs the matches, and if not, tells it why.
func (r *room) directs(m *member) bool {
	switch moderator := r.roster.moderator(); moderator {
	case m:
		return true
	case nil:
		r.refuse(m, "This room has no leader: its matches run by themselves")
	default:
		r.refuse(m, "Only "+moderator.Name()+" can do that")
	}
	return false
}

// changeBots adds a bot, or removes the one that came last.
func (r *room) changeBots(by *member, add int) {
	switch {
	case !r.directs(by) || add == 0:
	case add < 0:
		for _, m := range slices.Backward(r.roster.members) {
			if m.bot && !m.dismissed {
				m.dismissed = true
				r.Kick(m.Player, by.Name()+" removed this bot")
				return
			}
		}
	case r.draining:
		r.refuse(by, "The host is shutting down")
	case len(r.Players()) >= r.MaxPlayers():
		r.refuse(by, "The room is full")
	case r.roster.bots() >= maxAddedBots:
		r.refuse(by, "That is enough bots for one room")
	case !r.allow(r.newBots):
		r.refuse(by, "Wait a moment before adding another bot")
	default:
		r.addBot("")
	}
}
