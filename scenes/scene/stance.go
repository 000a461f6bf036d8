package scene

// Stance is what a shape does and may do: some flags, and the tilt of its player's stick. They
// share one field, since each field costs a little in every scene.
type Stance uint16

// The flags. The rules set the first four, and [Shape.Hold] and a kick the others.
const (
	Frozen   Stance = 1 << iota // it stays where it is
	Halved                      // it keeps to its own half and the centre circle
	Barred                      // it keeps out of the centre circle
	Involved                    // it is near the ball, so every client predicts it
	Armed                       // it kicks as soon as the ball is in reach
	Spent                       // it has kicked, and the button is still down
)

// Each axis of the tilt is a signed number of tiltBits, above the flags.
const (
	flagBits = 6
	tiltBits = 5
	tiltMask = 1<<tiltBits - 1
)

// Has reports whether any of the flags is set.
func (s Stance) Has(flags Stance) bool { return s&flags != 0 }

// With returns s with some flags set or cleared.
func (s Stance) With(flags Stance, set bool) Stance {
	if set {
		return s | flags
	}
	return s &^ flags
}

func (s Stance) tilt() (x, y int) {
	const top = 16 - tiltBits // a shift down from there keeps the sign
	return int(int16(s<<tiltBits) >> top), int(int16(s) >> top)
}

// Hold keeps an input in an avatar's Stance. A client that predicts the avatar of another, whose
// input it does not know, then sees it carry on.
func (s *Shape) Hold(input Input) {
	flags := s.Stance & (1<<flagBits - 1)
	flags = flags.With(Spent, input.Dash && flags.Has(Spent))
	flags = flags.With(Armed, input.Dash && !flags.Has(Spent))
	s.Stance = flags | Stance(input.SteerX&tiltMask)<<flagBits | Stance(input.SteerY&tiltMask)<<(flagBits+tiltBits)
}
