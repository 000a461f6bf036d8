package scene

// Contest is the part of a manifest that makes a scene a game, played in matches. A scene
// without one is a demo. Package evening runs the matches.
type Contest struct {
	// HowToWin is a sentence or two for the help and the lobby.
	HowToWin string `json:"how_to_win"`
	// Unit is what Score.Points counts, in the plural.
	Unit string `json:"unit"`
	// Teams holds the names of teams 1 and 2. With none, all play against all.
	Teams []string `json:"teams,omitempty"`
	// Side is the most players that a team fields. The others watch and take turns.
	Side int `json:"side,omitempty"`
	// Lengths and Limits are the choices for Terms. Without Limits only the clock ends a match.
	Lengths []int `json:"lengths"`
	Limits  []int `json:"limits,omitempty"`
}

// Terms is how the matches of a game are played. It is published, and it is the command by
// which [Roster.Host] changes them. A new length or limit holds from the next match.
type Terms struct {
	Length   int      `json:"length"` // seconds; one of Contest.Lengths
	Limit    int      `json:"limit"`  // the goals that win at once; one of Contest.Limits, or 0 for none
	Strength Strength `json:"strength"`
}

// Strength is how well bots play.
type Strength int

// The strengths.
const (
	Easy Strength = 1 + iota
	Normal
	Hard
)

// After returns the strength that a frame's events set, or s if they set none.
func (s Strength) After(frame Frame) Strength {
	for _, event := range frame.Events {
		if terms, ok := event.Value.(Terms); ok {
			s = max(Easy, min(terms.Strength, Hard))
		}
	}
	return s
}

// Board is the published state of a match.
type Board struct {
	Round int   `json:"round"`
	Phase Phase `json:"phase"`
	// Ends is the server time, in ms, at which the phase ends. It is 0 while no time runs: in a
	// lobby that waits for its players, in a pause, and during a golden goal.
	Ends int64 `json:"ends"`
	// Clock is the playing time left, in ms, while that stands still: in a pause and after a goal.
	Clock  int64 `json:"clock,omitempty"`
	Paused bool  `json:"paused,omitempty"`
	// Golden says that time ran out on a draw, so the next goal wins.
	Golden bool `json:"golden,omitempty"`
	// Closing says that the host shuts down too soon for another match.
	Closing bool `json:"closing,omitempty"`

	Scores []Score `json:"scores,omitempty"` // best first
	Goals  []int   `json:"goals,omitempty"`  // of teams 1 and 2
	Goal   Goal    `json:"goal,omitzero"`    // the latest, in the Scored and Replay phases

	// In the Result phase: the players who won, and their team if they have one. A tie has
	// several winners, and a match in which nobody scored has none.
	Winners []int `json:"winners,omitempty"`
	Winner  Team  `json:"winner,omitempty"`
}

// Phase is a part of a match.
type Phase string

// The phases, in order. Scored and Replay follow each goal, and lead back to Play or on to Result.
const (
	Lobby     Phase = "lobby" // players move about, pick teams and get ready
	Countdown Phase = "countdown"
	Play      Phase = "play"
	Scored    Phase = "scored" // the cheer after a goal
	Replay    Phase = "replay" // clients show the goal again; a press of the button skips it
	Result    Phase = "result" // the podium; to get ready here is to ask for a rematch
)

// Team is 1 or 2, or 0 for none. Team 1 defends the left goal.
type Team uint8

// Other returns the opponents of team 1 or 2.
func (t Team) Other() Team { return 3 - t }

// Score is one player's line on a Board.
type Score struct {
	Player int `json:"player"`
	Points int `json:"points"`
	// Wins is for a scene that counts its own rounds. The evening's tally is Member.Wins.
	Wins int `json:"wins,omitempty"`
}

// Goal is one goal.
type Goal struct {
	Team Team  `json:"team"` // for which it counts
	Time int64 `json:"time"` // the server time, in ms, at which the ball crossed the line
	// Scorer and Assist are names, which outlast a player who leaves. Either may be empty.
	Scorer string `json:"scorer,omitempty"`
	Assist string `json:"assist,omitempty"`
	Own    bool   `json:"own,omitempty"` // the scorer is of the other team
}

// Ready is a player's command, in the Lobby and Result phases. Ready false also stops a
// countdown that began because all were ready.
type Ready struct {
	Ready bool `json:"ready"`
}

// Pick is the command to change teams, in the Lobby and Result phases.
type Pick struct {
	Team Team `json:"team"`
	// Player, unless 0, is somebody else to move. That is for [Roster.Host] alone.
	Player int `json:"player,omitempty"`
}

// The commands of [Roster.Host], beside Terms.
type (
	// Start begins the countdown from the Lobby or Result phase, whoever is ready.
	Start struct{}
	// Stop abandons the match for the lobby. Nobody wins it.
	Stop struct{}
	// Pause stops or resumes the Play phase.
	Pause struct {
		Paused bool `json:"paused"`
	}
	// Shuffle deals new teams, in the Lobby and Result phases.
	Shuffle struct{}
	// Bots adds one bot to the room if Add is positive, and removes one if it is negative.
	// It works in demos too.
	Bots struct {
		Add int `json:"add"`
	}
)
