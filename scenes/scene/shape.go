package scene

// Shape is the one type of entity. Lengths are in world px; y points down.
type Shape struct {
	X     float64 `net:"scale=16"` // of the centre
	Y     float64 `net:"scale=16"`
	Angle float64 `net:"angle"` // clockwise on the screen
	// Flash, from 0 to 1, is how far the shape is lit towards white.
	Flash float64 `net:"scale=15,min=0,max=1"`

	Kind Kind
	Size uint8 // the radius, or half the side
	// Shade picks one of the theme's neutral colours, modulo their number. That of
	// an Avatar is its Team.
	Shade uint8
	// Owner is the ID of the player whose colour it wears, or 0 for its Shade.
	Owner uint16

	// An avatar's motion, which belongs to Move. Only its own player predicts it, or is sent it.
	VX, VY int16 `net:"owner"` // 1/16 px a tick
	Dash   uint8 `net:"owner"` // ticks until it may dash again

	// Stance and the speeds are what any client must know to predict the shape on a Pitch.
	Stance         Stance
	SpeedX, SpeedY int16 // 1/256 px a tick
}

// Team returns the team of an avatar, and 0 for any other shape.
func (s *Shape) Team() Team {
	if s.Kind != Avatar || s.Shade > 2 {
		return 0
	}
	return Team(s.Shade)
}

// Kind is how a shape is drawn.
type Kind uint8

// The kinds of shape. Renderers draw the first three in the order of their ids,
// then avatars, then pointers, and skip kinds that they do not know.
const (
	Disc    Kind = iota // a plain circle
	Ball                // a circle with a mark that shows its angle
	Box                 // a square with slightly rounded corners
	Avatar              // a player: a ringed circle with the Owner's name above it
	Pointer             // a player's cursor with the Owner's name; not drawn while Size is 0
	Grip                // where the Owner holds a body: a dot, joined by a line to the Owner's Pointer
)

// Input is what a player does in one tick.
type Input struct {
	// The stick or the keys: full tilt is 8. Move cuts diagonals to length.
	SteerX int8 `net:"min=-8,max=8"`
	SteerY int8 `net:"min=-8,max=8"`
	Dash   bool

	// Pointing says that the pointer is over the world, at PointX, PointY.
	Pointing bool
	PointX   float64 `net:"scale=16,min=0,max=8191"`
	PointY   float64 `net:"scale=16,min=0,max=8191"`
	Press    bool
}

// FullTilt is the largest value of Input.SteerX and Input.SteerY.
const FullTilt = 8
