package scene

// Effect is an event to be seen and heard at its render time.
type Effect struct {
	Kind     EffectKind `json:"kind"`
	X        float64    `json:"x"`
	Y        float64    `json:"y"`
	Player   int        `json:"player,omitempty"`   // whose colour it has
	Strength float64    `json:"strength,omitempty"` // 0 to 1
}

// EffectKind is what an effect looks and sounds like. Renderers skip kinds that
// they do not know.
type EffectKind string

// The effects.
const (
	Ripple EffectKind = "ripple" // rings that spread from a click
	Spark  EffectKind = "spark"  // a hit
	Whoosh EffectKind = "whoosh" // a dash
	Pluck  EffectKind = "pluck"  // a grab
)

// Board is the published state of a scene that is played in rounds.
type Board struct {
	Round int   `json:"round"`
	Phase Phase `json:"phase"`
	// Ends is the server time, in ms, at which the phase ends.
	Ends    int64   `json:"ends"`
	Scores  []Score `json:"scores,omitempty"`  // best first
	Winners []int   `json:"winners,omitempty"` // in the Result phase; several for a tie, none if nobody scored
}

// Phase is a part of a round.
type Phase string

// The phases, in order.
const (
	Countdown Phase = "countdown"
	Play      Phase = "play"
	Result    Phase = "result"
)

// Score is one player's line on a Board.
type Score struct {
	Player int `json:"player"`
	Points int `json:"points"`
	Wins   int `json:"wins,omitempty"` // rounds
}

// Roster is the published list of a room's players.
type Roster struct {
	Room    string   `json:"room"`
	Members []Member `json:"members"` // longest present first
	// Leader is the player who may switch scene, and Host the one who may kick and ban. Either may be 0.
	Leader int `json:"leader,omitempty"`
	Host   int `json:"host,omitempty"`
	// Scenes holds the titles for the number keys, from 1.
	Scenes []string `json:"scenes"`

	Spectators []Member `json:"spectators,omitempty"`
	// Private says that Room is a code, which lets in whoever is told it.
	Private bool `json:"private,omitempty"`
	// Closes, unless 0, is the server time, in ms, at which a draining host shuts down.
	Closes int64 `json:"closes,omitempty"`
}

// Member is one player in a Roster.
type Member struct {
	Player int    `json:"player"`
	Name   string `json:"name"`
	Bot    bool   `json:"bot,omitempty"`
	Away   bool   `json:"away,omitempty"`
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
	// Ref, if not 0, is the sender's name for this line. It comes back in the Line, and
	// a Say with the Ref of the sender's last line is ignored, so it is safe to repeat.
	Ref int32 `json:"ref,omitempty"`
}

// Switch is the leader's command to start Roster.Scenes[Scene].
type Switch struct {
	Scene int `json:"scene"`
}

// Kick is the command of [Roster.Host] to throw a player or a spectator out.
type Kick struct {
	Player int `json:"player"`
	// Ban also keeps newcomers from that player's address out, for as long as the room lasts.
	Ban bool `json:"ban,omitempty"`
}

// Scripted is the first command of a bot that has not said so in its join data. It is then
// marked as one and never leads.
type Scripted struct{}
