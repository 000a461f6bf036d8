package snapshot

// A plan names a baseline by a reference of six bits. Up to MaxAge that is its age. On a round
// trip of a second or more no snapshot so young is acked, so every landmarkEvery-th snapshot
// is a landmark, and is kept for longer. The references above MaxAge count back through the
// landmarks that are older than that.

const (
	landmarkEvery = 16
	// landmarksKept covers the oldest that a reference can name, with MaxAge's room to spare.
	landmarksKept = 12
	// places is the number of snapshots that a History has room for.
	places = Window + landmarksKept

	firstLandmark = MaxAge + 1 // a reference
	recentMarks   = 1<<firstLandmark - 1
)

// IsLandmark reports whether snapshot seq is one.
func IsLandmark(seq int64) bool { return seq%landmarkEvery == 0 }

// place returns where snapshot seq is kept, until a later one needs the room.
func place(seq int64) uint64 {
	if IsLandmark(seq) {
		return Window + uint64(seq)/landmarkEvery%landmarksKept
	}
	return uint64(seq) % Window
}

// ageOf returns the age of the baseline that a reference names in snapshot seq.
func ageOf(reference, seq int64) int64 {
	if reference <= MaxAge {
		return reference
	}
	return firstLandmark + (seq-firstLandmark)&(landmarkEvery-1) + landmarkEvery*(reference-firstLandmark)
}

// Marks is a set of snapshots. Bit n is the one that reference n names in the latest.
type Marks uint64

// Mark returns the bit of snapshot seq, or 0 if latest has no reference for it.
func Mark(seq, latest int64) Marks {
	switch age := latest - seq; {
	case age < 0:
		return 0
	case age <= MaxAge:
		return 1 << age
	case IsLandmark(seq):
		return 1 << (firstLandmark + (age-firstLandmark)/landmarkEvery)
	}
	return 0
}

// Advance returns the same snapshots, once the latest is to in place of from. Landmarks
// older than MaxAge are left out unless they are asked for.
func (m Marks) Advance(from, to int64, landmarks bool) Marks {
	moved := m << (to - from) & recentMarks
	for reference := int64(firstLandmark); landmarks && reference < Window; reference++ {
		if m&Mark(to-ageOf(reference, to), from) != 0 {
			moved |= 1 << reference
		}
	}
	return moved
}
