package scene

// The usual size of a world, in px.
const (
	Width  = 700
	Height = 450
)

// Manifest is all that a client needs to know of a scene beside its shapes. It
// arrives as Frame.Setup.
type Manifest struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Width  int    `json:"width"` // of the world, px; shapes are clipped to it
	Height int    `json:"height"`
	Walls  []Wall `json:"walls,omitempty"`

	Control  Control  `json:"control,omitempty"`
	Movement Movement `json:"movement"`
	Hints    []Hint   `json:"hints,omitempty"`
	// Solid says that avatars push discs aside. See Contact.
	Solid bool `json:"solid,omitempty"`
	// Button names what Input.Dash does in a scene without a dash, such as "Kick".
	Button string `json:"button,omitempty"`

	// Pitch is set where avatars play with a ball. They then move by [Game]'s Step, not by Move.
	Pitch *Pitch `json:"pitch,omitempty"`
	// Contest is set in a game, and nil in a demo.
	Contest *Contest `json:"contest,omitempty"`
}

// Wall is a fixed rectangle, by its top left corner and size.
type Wall struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	W float64 `json:"w"`
	H float64 `json:"h"`
}

// Control is the part of Input that a scene uses. The empty one is for watching.
type Control string

// The controls.
const (
	Steer Control = "steer" // SteerX, SteerY, and Dash if Movement.DashSpeed or Button is set
	Point Control = "point" // Pointing, PointX, PointY and Press
)

// Hint is one entry in the line of control hints.
type Hint struct {
	Keys   string `json:"keys"`  // with a keyboard and mouse
	Touch  string `json:"touch"` // on a touch screen
	Action string `json:"action"`
}

// Movement holds the parameters of Move. Speeds are in 1/16 px a tick.
type Movement struct {
	Speed     int `json:"speed"`      // at full tilt
	Grip      int `json:"grip"`       // the 256ths of the way to the wanted speed that a tick covers
	DashSpeed int `json:"dash_speed"` // 0 for no dash
	DashEvery int `json:"dash_every"` // ticks
}
