package scene

// Kick is the command of [Roster.Host] to throw a player or a spectator out.
type Kick struct {
	Player int `json:"player"`
	// Ban also keeps newcomers from that player's address out, for as long as the room lasts.
	// If [Roster.Host] has the same address, it keeps out only that name.
	Ban bool `json:"ban,omitempty"`
}

// Unban is the command of [Roster.Host] to lift a ban.
type Unban struct {
	ID int `json:"id"`
}

// Moderation is an event for [Roster.Host] alone. Each replaces the one before.
type Moderation struct {
	Bans []Ban `json:"bans,omitempty"` // oldest first
	// Households lists the groups of players and spectators who share an address. A ban of one
	// keeps the others out too, once they have left.
	Households [][]int `json:"households,omitempty"`
}

// Ban is one that is in force.
type Ban struct {
	ID   int    `json:"id"`
	Name string `json:"name"` // of the one who was banned
}
