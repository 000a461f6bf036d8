package clock

// Option carries a clock inside netcode's option structs, which embed it under an
// unexported name. It has no exported field or method, so package nettest can choose
// the clock while the public API says nothing of clocks. The zero value means [Real].
type Option struct {
	clock  Clock
	remote bool
	board  any // the simulated network's *link.Switchboard, or nil
}

// Options is a pointer to a struct that embeds an Option.
type Options interface{ option() *Option }

func (o *Option) option() *Option { return o }

// Set makes the options use c.
func Set(options Options, c Clock) { options.option().clock = c }

// SetRemote makes a client's options use c, and marks the client as one that stands
// for another computer, although it runs in the server's process.
func SetRemote(options Options, c Clock) { options.option().clock, options.option().remote = c, true }

// Of returns the clock that the options use.
func Of(options Options) Clock {
	if c := options.option().clock; c != nil {
		return c
	}
	return Real{}
}

// IsRemote reports whether SetRemote was called on the options.
func IsRemote(options Options) bool { return options.option().remote }

// SetBoard puts the options on a simulated network, which this package cannot name.
func SetBoard(options Options, board any) { options.option().board = board }

// Board returns what SetBoard was given, or nil.
func Board(options Options) any { return options.option().board }
