package wire

// Describe is the feature of a client that can compare two versions of a game. A host
// that does not know its fingerprint puts a Description in the refusal. If the versions
// fit, the client comes back with the host's fingerprint.
const Describe Feature = "describe"

// Description is all that two ends must agree on.
type Description struct {
	Fingerprint string  `json:"fingerprint"`
	Name        string  `json:"name"`
	Entity      []Field `json:"entity"`
	Input       []Field `json:"input"`
	TickRate    Ticks   `json:"tickRate,omitempty"`
	// Messages gives the Go kind of each event, each command and each of their fields,
	// by a path such as "event Roster.members[].name".
	Messages map[string]string `json:"messages"`
}
