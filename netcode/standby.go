package netcode

import (
	"cmp"
	"errors"
	"time"

	"example.com/hindsight/netcode/internal/checkpoint"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/server/lobby"
	"example.com/hindsight/netcode/internal/transport"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Standby is the server of a player who may have to host: a [Server], or a type that embeds one.
// See [ClientOptions.Standby].
type Standby interface {
	Close() error
	inheritor() inheritor
}

// inheritor is what a client needs of its Standby.
type inheritor struct {
	*lobby.Lobby
	key     string
	port    uint16
	bequest transport.Bequest // or nil
	admit   func(*checkpoint.Checkpoint) (*checkpoint.Checkpoint, error)
}

func (s *Server[E, I]) inheritor() inheritor {
	admit := func(c *checkpoint.Checkpoint) (*checkpoint.Checkpoint, error) {
		return s.game.admit(c, s.options.MaxPlayers)
	}
	return inheritor{s.lobby, s.PublicKey(), s.port(), s.services.Bequest(), admit}
}

// Succession is how a client stands with a change of its host.
type Succession struct {
	// Heir is the name of the player who hosts when the host goes, or empty.
	Heir string
	// Host is the address or invitation of the present host, once the client has followed one.
	Host string
	// Moving says that the host has gone, and the client is on its way to the heir.
	Moving bool
	// Undecided says that this client is the heir and has lost the host, but too few others have for it to
	// know who is cut off. In a game of two that is always so. Ask the player, and call [Client.TakeOver].
	Undecided bool
	// Handovers counts the heirs that the client has followed, and Rewinds those of them that took over after
	// a crash. Time then went back by up to 1.5 seconds: the events of that time are void, and its commands
	// undone, also those that were confirmed. None runs twice in the game that goes on.
	Handovers, Rewinds int
	// Hosting, unless nil, is this client's own Standby, which has taken over. Closing it is then the game's job.
	Hosting Standby
}

// Succession says how the client stands with a change of its host.
func (c *Client[E, I]) Succession() (state Succession) {
	c.locked(func(now time.Duration) {
		s := c.session.Succession(now)
		state = Succession{Heir: s.Heir, Host: s.Host, Moving: s.Moving, Undecided: s.Undecided, Handovers: s.Handovers, Rewinds: s.Rewinds}
		if c.estate != nil && c.estate.hosting {
			state.Hosting = c.estate.server
		}
	})
	return state
}

// TakeOver makes an heir that has lost its host the new one, without a majority. If the old host turns
// out to be alive, it yields, and what was played there meanwhile is lost.
func (c *Client[E, I]) TakeOver() { c.locked(c.session.TakeOver) }

// estate is a session.Estate. It is guarded by its client's lock.
type estate struct {
	options ClientOptions
	locked  func(work func(now time.Duration))

	attempt  *wire.Appointment // for which a server starts or stands by, or nil
	server   Standby
	at       inheritor
	declined bool
	hosting  bool
}

func (e *estate) Appoint(a *wire.Appointment) {
	if e.hosting {
		e.disown()
	}
	if e.attempt != nil {
		return
	}
	e.attempt = a
	options := ServerOptions{
		MaxPlayers: a.MaxPlayers, MaxSpectators: a.MaxSpectators, Rate: a.Rate, Origins: a.Origins,
		Password: e.options.Password, Handover: true, standsBy: true, clockOption: e.options.clockOption,
	}
	c := clock.Of(&options)
	c.At(c.Now(), func() {
		server, err := e.options.Standby(options, a.Hub)
		var at inheritor
		if err == nil {
			if at = server.inheritor(); !at.StandsBy() {
				err = errors.Join(errors.New("its server was not made from the options that it was given"), server.Close())
			}
		}
		if err != nil && e.options.Logger != nil {
			e.options.Logger.Warn("cannot stand by to host", "error", err)
		}
		e.locked(func(time.Duration) {
			switch {
			case e.attempt == a && err == nil:
				e.server, e.at = server, at
			case e.attempt == a:
				e.declined = true
			case err == nil:
				e.close(server)
			}
		})
	})
}

func (e *estate) Standing() *wire.Standing {
	if e.declined || e.server != nil && e.attempt.Hub != "" && e.at.bequest == nil {
		return &wire.Standing{}
	}
	if e.server == nil {
		return nil
	}
	standing := &wire.Standing{Key: e.at.key, Port: e.at.port}
	if e.attempt.Hub != "" {
		if standing.Invitation, standing.HubKey = e.at.bequest.Standing(); standing.Invitation == "" {
			return nil
		}
	}
	return standing
}

func (e *estate) Expect(voters []string) {
	if e.server != nil {
		e.at.Expect(voters)
	}
}

func (e *estate) HasMajority() bool { return e.server != nil && e.at.HasMajority() }

func (e *estate) Fits(c *checkpoint.Checkpoint) bool {
	if e.server == nil {
		return false
	}
	_, err := e.at.admit(c)
	return err == nil
}

func (e *estate) TakeOver(from *checkpoint.Checkpoint) error {
	if e.server == nil {
		return errors.New("no server stands by")
	}
	admitted, err := e.at.admit(from)
	if err != nil {
		return err
	}
	e.at.TakeOver(admitted)
	if e.hosting = true; e.at.bequest != nil {
		e.at.bequest.Inherit(from.Bequest.Deed)
	}
	return nil
}

func (e *estate) Release() {
	if e.hosting {
		return
	}
	if e.server != nil {
		e.close(e.server)
	}
	*e = estate{options: e.options, locked: e.locked}
}

// close does not wait.
func (e *estate) close(server Standby) {
	c := clock.Of(&e.options)
	c.At(c.Now(), func() { _ = server.Close() }) // it has had no room that could fail
}

// disown forgets a server that has taken over, and whose game has since moved on.
func (e *estate) disown() {
	select {
	case <-e.at.Moved():
		*e = estate{options: e.options, locked: e.locked}
	default:
	}
}

// follow returns the way to an heir.
func (o ClientOptions) follow(heir *wire.Heir, sim *link.Simulator, meter *link.Meter) link.Dialer {
	if board := boardOf(&o); board != nil {
		return board.Dialer(heir.Key, clock.Of(&o), sim, meter)
	}
	o.HostKey, o.Room = heir.Key, ""
	_, way, err := o.reach(cmp.Or(heir.Invitation, heir.Address))
	if err != nil || heir.Key == "" {
		return func(link.Receiver) link.Link { return link.Nowhere{} }
	}
	return way.Dialer(sim, meter)
}
