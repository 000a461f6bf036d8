package lobby

import (
	"cmp"
	"context"
	"runtime/debug"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// hookTimeout is how long Admit may take. A client waits 4.5 s for its welcome, and
	// should hear the reason before it gives up.
	hookTimeout = 3 * time.Second
	// maxHooks bounds the calls of Admit that have not returned, hung ones included.
	maxHooks = 4096
	// maxHeldCommands bounds those that a client sends behind its hello while Admit decides.
	maxHeldCommands = 8
)

// Request is a newcomer, as a Hook sees it. See netcode.JoinRequest.
type Request struct {
	Origin     link.Origin
	Name, Room string // a hook may change these two
	Data       string
	Spectator  bool
}

// Hook is the game's own check of a newcomer. See netcode.ServerOptions.Admit.
type Hook func(ctx context.Context, request *Request) (identity any, err error)

// application is what the lobby keeps of a hello. It holds no password or join data.
type application struct {
	name, room string
	identity   any
	spectator  bool
	keyframes  bool
	deadline   time.Duration   // for the hook's answer; 0 unless one is awaited
	declined   int             // times that a room has handed the connection back
	commands   []*wire.Payload // held until it has a seat
}

// admit is the one way into a room, whatever the transport. It checks a hello, and resumes
// its seat or asks the hook for a new one. It returns the reason if it refuses at once.
func (l *Lobby) admit(c *connection, hello *wire.Hello) *wire.Refusal {
	if hello.Version != wire.Version {
		return wire.RefuseVersion(wire.Version, hello.Version)
	}
	l.lock()
	defer l.mu.Unlock()
	if c.ended.Load() {
		return nil
	}
	if why := l.checkPassword(c.origin, hello.Password); why != nil {
		return why
	}
	if l.CheckGame != nil {
		if why := l.CheckGame(hello); why != nil {
			return why
		}
	}
	c.application = &application{
		name: wire.CleanText(hello.Name, wire.MaxName), room: c.wantedRoom(hello.Room),
		spectator: hello.Spectate, keyframes: hello.Keyframes,
	}
	if revoked, ok := l.revoked[hello.Token]; ok {
		return revoked.why
	}
	if held := l.seats[hello.Token]; held != nil && !held.leaving {
		return l.resume(c, held)
	}
	if l.Admit == nil || l.closedToNewcomers() != nil {
		return l.place(c)
	}
	return l.startHook(c, hello.Data)
}

// startHook has the hook judge a newcomer, on a goroutine of its own.
func (l *Lobby) startHook(c *connection, data string) *wire.Refusal {
	from := c.address
	if l.hooks >= maxHooks || c.limited() && from.hooks >= l.MaxPerAddress {
		return wire.Refuse(wire.CodeBusy, "the host is checking too many players; try again later")
	}
	l.hooks++
	from.hooks++
	app := c.application
	request := &Request{Origin: c.origin, Name: app.name, Room: app.room, Spectator: app.spectator, Data: data}

	now := l.Clock.Now()
	app.deadline = now + hookTimeout
	l.Clock.At(now, func() {
		identity, why := l.callHook(request)
		l.lock()
		defer l.mu.Unlock()
		l.hooks--
		from.hooks--
		if c.ended.Load() {
			return
		}
		app.deadline, app.identity = 0, identity
		app.name, app.room = request.Name, wire.CleanText(request.Room, wire.MaxName)
		if why == nil {
			why = l.place(c)
		}
		if why != nil {
			c.end(why)
		}
	})
	return nil
}

// holdCommand keeps a command that came while the hook was deciding. Without a hook a client
// need not wait for its welcome, and a game that gains one must not lock such clients out.
func (l *Lobby) holdCommand(c *connection, command *wire.Payload) *wire.Refusal {
	l.lock()
	defer l.mu.Unlock()
	switch seated, app := c.seated.Load(), c.application; {
	case seated != nil: // since the caller looked
		if !seated.Command(command) {
			return tooManyMessages
		}
	case app == nil || len(app.commands) == maxHeldCommands:
		return wire.Refuse(wire.CodeProtocol, "too many commands came before the welcome")
	default:
		app.commands = append(app.commands, command)
	}
	return nil
}

var hookTooSlow = wire.Refuse(wire.CodeBusy, "the host could not check your login in time; try again later")

func (l *Lobby) callHook(request *Request) (identity any, why *wire.Refusal) {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			l.log.crashed("admission hook panicked", cause, debug.Stack())
			why = wire.Refuse(wire.CodeDenied, "the host could not check your login because of a fault in the game")
		}
	}()
	identity, err := l.Admit(ctx, request)
	switch {
	case ctx.Err() != nil:
		return nil, hookTooSlow
	case err != nil:
		return nil, &wire.Refusal{Code: wire.CodeDenied, Text: cmp.Or(wire.CleanText(err.Error(), wire.MaxReason), "you may not join")}
	}
	return identity, nil
}
