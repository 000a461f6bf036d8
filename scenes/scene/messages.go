package scene

import "time"

// Effect is an event to be seen and heard at its render time.
type Effect struct {
	Kind     EffectKind `json:"kind"`
	X        float64    `json:"x"`
	Y        float64    `json:"y"`
	Player   int        `json:"player,omitempty"`   // whose colour it has
	Strength float64    `json:"strength,omitempty"` // 0 to 1
}

// Lifetime lets a congested link drop an effect that would come too late to matter.
func (Effect) Lifetime() time.Duration { return 500 * time.Millisecond }

// EffectKind is what an effect looks and sounds like. Renderers skip kinds that
// they do not know.
type EffectKind string

// The effects.
const (
	Ripple EffectKind = "ripple" // rings that spread from a click
	Spark  EffectKind = "spark"  // a hit
	Whoosh EffectKind = "whoosh" // a dash
	Pluck  EffectKind = "pluck"  // a grab
	Thump  EffectKind = "thump"  // a kick
	Clang  EffectKind = "clang"  // the ball strikes a post
	Cheer  EffectKind = "cheer"  // a goal, at the place where the ball went in
)

// Roster is the published list of a room's players.
type Roster struct {
	Room    string   `json:"room"`
	Members []Member `json:"members"` // longest present first
	// Leader is the player who may switch scene. Host is the one who may kick, ban and direct the
	// matches; a dedicated server's public room has none. Either may be 0.
	Leader int `json:"leader,omitempty"`
	Host   int `json:"host,omitempty"`
	// Scenes holds the titles for the number keys, from 1.
	Scenes []string `json:"scenes"`
	// Games holds the indexes in Scenes of those that are games. The others are demos.
	Games []int `json:"games,omitempty"`

	Spectators []Member `json:"spectators,omitempty"`
	// Private says that Room is a code, which lets in whoever is told it.
	Private bool `json:"private,omitempty"`
	// Closes, unless 0, is the server time, in ms, at which a draining host shuts down.
	Closes int64 `json:"closes,omitempty"`
	// Heir is the player who hosts when the host goes, or 0.
	Heir int `json:"heir,omitempty"`
}

// Member is one player in a Roster.
type Member struct {
	Player int    `json:"player"`
	Name   string `json:"name"`
	Bot    bool   `json:"bot,omitempty"`
	Away   bool   `json:"away,omitempty"`

	Team  Team `json:"team,omitempty"`  // in a game of teams
	Bench bool `json:"bench,omitempty"` // its team is full, so it watches until its turn
	Ready bool `json:"ready,omitempty"` // for the next match; a bot always is, and does not say so
	Wins  int  `json:"wins,omitempty"`  // the matches won this evening, in all games
}

// Pings is the published round trips, in ms. That of player n is at index n-1.
type Pings struct {
	Millis []int `json:"ms"`
}

// Line is an event for the chat log: a player's words or, with no Name, a notice.
type Line struct {
	Player int    `json:"player,omitempty"` // who speaks, or whom the notice is about
	Name   string `json:"name,omitempty"`
	Text   string `json:"text"`
	Ref    int32  `json:"ref,omitempty"` // that of the Say which it answers
}

// Recap is an event for a player who has resumed a seat: the room's last lines since
// that player joined, oldest first. It replaces the player's log, and so mends the gap.
type Recap struct {
	Lines []RecapLine `json:"lines,omitempty"`
}

// RecapLine is one line of a Recap.
type RecapLine struct {
	Line
	Time int64 `json:"time"` // the server time, in ms, at which it was said
}

// MaxSay bounds Say.Text, in characters.
const MaxSay = 200

// Say is a command: chat.
type Say struct {
	Text string `json:"text"`
	// Ref, if not 0, is the sender's name for this line. It comes back in the Line.
	Ref int32 `json:"ref,omitempty"`
}

// Switch is the leader's command to start Roster.Scenes[Scene].
type Switch struct {
	Scene int `json:"scene"`
}
