package wire

// Flow tells a client that it gets less than all. The zero value says that this is over.
type Flow struct {
	// Bandwidth is what the host finds the line to carry, in bits a second, or 0 if it
	// has not found it narrow.
	Bandwidth int `json:"bandwidth,omitempty"`
	// Gap is the longest time between two snapshots lately, in ms, or 0 at the full rate.
	Gap int `json:"gap,omitempty"`
}

// MaxGap bounds the Flow.Gap that a client heeds.
const MaxGap = 250
