package wire

// Description is all that two ends must agree on. A host that does not know a client's
// fingerprint puts its own Description in the refusal. If the two versions of the game fit,
// the client comes back with the host's fingerprint.
type Description struct {
	Fingerprint string `json:"fingerprint"`
	Name        string `json:"name"`
	TickRate    Ticks  `json:"tickRate,omitempty"`
	// Types gives the kind of each field, event and command, by a path such as
	// "entity field X" or "event Roster.members[].name".
	Types map[string]string `json:"types"`
}
