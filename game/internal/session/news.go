package session

import (
	"slices"
	"time"

	"example.com/hindsight/scenes/scene"
)

// maxLog is how many lines of chat are kept.
const maxLog = 100

// News is a client's copy of a room's state, built from its events. The zero value is
// ready to use.
type News struct {
	Manifest   scene.Manifest // of the scene on show; its Name is empty before the first
	Roster     scene.Roster
	Moderation scene.Moderation // only while this player is Roster.Host
	Board      scene.Board      // its Phase is empty in a scene without rounds
	Terms      scene.Terms      // of the game on show
	Log        []LogLine        // the last 100, oldest first

	pings scene.Pings
	time  time.Duration
}

// LogLine is a line of chat or a notice.
type LogLine struct {
	scene.Line
	Time time.Duration // on the scale of the frames' Time
}

// Read takes in a frame. Give it every frame, once.
func (n *News) Read(frame scene.Frame) {
	if frame.Time < n.time {
		n.Log = nil // a replay was wound back and tells it all again, or the host is a new one
	}
	n.time = frame.Time
	if manifest, ok := frame.Setup.(scene.Manifest); ok {
		if manifest.Name != n.Manifest.Name {
			n.Board = scene.Board{}
		}
		n.Manifest = manifest
	}
	for _, event := range frame.Events {
		switch value := event.Value.(type) {
		case scene.Roster:
			n.Roster = value
		case scene.Moderation:
			n.Moderation = value
		case scene.Pings:
			n.pings = value
		case scene.Board:
			n.Board = value
		case scene.Terms:
			n.Terms = value
		case scene.Line:
			n.Log = append(n.Log[max(0, len(n.Log)+1-maxLog):], LogLine{value, event.Time})
		case scene.Recap:
			n.readRecap(value, event.Time)
		}
	}
}

// readRecap replaces the log. The lines that were missed get the recap's own time, since
// they are new to the player.
func (n *News) readRecap(recap scene.Recap, now time.Duration) {
	var known time.Duration
	if len(n.Log) > 0 {
		known = n.Log[len(n.Log)-1].Time
	}
	n.Log = nil
	for _, line := range recap.Lines[max(0, len(recap.Lines)-maxLog):] {
		at := time.Duration(line.Time) * time.Millisecond
		if at > known {
			at = now
		}
		n.Log = append(n.Log, LogLine{line.Line, at})
	}
}

// Member looks a player up in the roster.
func (n *News) Member(player int) (scene.Member, bool) {
	i := slices.IndexFunc(n.Roster.Members, func(m scene.Member) bool { return m.Player == player })
	if i < 0 {
		return scene.Member{}, false
	}
	return n.Roster.Members[i], true
}

// Ping returns a player's round trip, or 0 if it has not been told.
func (n *News) Ping(player int) time.Duration {
	if player < 1 || player > len(n.pings.Millis) {
		return 0
	}
	return time.Duration(n.pings.Millis[player-1]) * time.Millisecond
}
