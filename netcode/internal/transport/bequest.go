package transport

// Bequest is a service whose way in, such as a hub's invitation, can pass from a host to its heir.
// No method may wait.
type Bequest interface {
	// Hub is where an heir has to register, or "" while that is not known.
	Hub() string
	// Standing returns this server's own invitation and the key behind it, or nothing until it has one.
	Standing() (invitation string, key []byte)
	// Bequeath names the heir by such a key, or with nil names none. It returns what the heir needs.
	Bequeath(key []byte) (deed []byte)
	// Inherit takes over the invitation that a deed is for.
	Inherit(deed []byte)
}

// Bequest implements Service.
func (None) Bequest() Bequest { return nil }

// Bequest implements Service.
func (services Services) Bequest() Bequest {
	for _, s := range services {
		if b := s.Bequest(); b != nil {
			return b
		}
	}
	return nil
}
