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
)

// Request is a newcomer, as a Hook sees it. See netcode.JoinRequest.
type Request struct {
	Origin     link.Origin
	Name, Room string // a hook may change these two
	Data       string
	Spectator  bool
}

// Login is what a Hook has found out about a newcomer.
type Login struct {
	Identity any
	// Account, unless empty, has at most one seat on the host.
	Account string
	// Yields says that the seat goes to a newcomer who finds no other.
	Yields bool
}

// Hook is the game's own check of a newcomer. See netcode.ServerOptions.Admit.
type Hook func(ctx context.Context, request *Request) (Login, error)

// admit is the one way into a room, whatever the transport. It checks a hello, and resumes
// its seat or asks the hook for a new one. It returns the reason if it refuses at once.
func (l *Lobby) admit(c *connection, hello *wire.Hello) *wire.Refusal {
	if hello.Version != wire.Version {
		return wire.RefuseVersion(wire.Version, hello.Version)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	if c.ended.Load() {
		return nil
	}
	if why := l.checkPassword(c.origin, hello.Password); why != nil {
		return why
	}
	if hello.Ask {
		return l.answerHost()
	}
	if l.CheckGame != nil {
		if why := l.CheckGame(hello); why != nil {
			return why
		}
	}
	c.hello = *hello
	c.hello.Password, c.hello.Data = "", ""
	c.hello.Name, c.hello.Room = wire.CleanText(hello.Name, wire.MaxName), wire.CleanText(hello.Room, wire.MaxName)
	// The pool translates its names for rooms. A client that comes back may know the host's own.
	if p := c.origin.Placement; p != nil && hello.Room != "" && (p.Room != "" || l.rooms[roomKey(c.hello.Room)] == nil) {
		c.hello.Room = p.Room
	}

	if l.Standby {
		return l.hold(c, hello.Data)
	}
	return l.enter(c, hello.Data)
}

// enter goes on with a connection whose hello is good. data is its join data.
func (l *Lobby) enter(c *connection, data string) *wire.Refusal {
	hello := &c.hello
	if _, revoked := l.revoked[hello.Ticket]; revoked || l.seats[hello.Ticket] != nil {
		hello.Token = hello.Ticket
	}
	if revoked, ok := l.revoked[hello.Token]; ok {
		return revoked.why
	}
	switch s := l.seats[hello.Token]; {
	case s == nil || s.state == leaving || s.unchecked:
	case s.inRoom.Spectator && !hello.Spectate:
		c.hello.Room = s.instance.Name // a spectator asks to play, as a newcomer to the same room
	default:
		return l.resume(c, s)
	}
	// During a drain only an account that has a seat can get in.
	if l.Admit == nil || l.closing.Load() != nil && len(l.accounts) == 0 {
		return l.place(c)
	}
	return l.startHook(c, data)
}

// startHook has the hook judge a newcomer, on a goroutine of its own.
func (l *Lobby) startHook(c *connection, data string) *wire.Refusal {
	if l.hooks >= maxHooks || c.limited() && c.address.hooks >= l.MaxPerAddress {
		return wire.Refuse(wire.CodeBusy, "the host is checking too many players; try again later")
	}
	l.hooks++
	c.address.hooks++
	now := l.Clock.Now()
	c.state, c.deadline = checking, now+hookTimeout
	request := &Request{Origin: c.origin, Name: c.hello.Name, Room: c.hello.Room, Spectator: c.hello.Spectate, Data: data}
	l.Clock.At(now, func() {
		login, why := l.callHook(request)
		c.endIf(l.hookAnswered(c, request, login, why))
	})
	return nil
}

func (l *Lobby) callHook(request *Request) (login Login, why *wire.Refusal) {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			l.log.crashed("admission hook panicked", cause, debug.Stack())
			why = wire.Refuse(wire.CodeDenied, "the host could not check your login because of a fault in the game")
		}
	}()
	login, err := l.Admit(ctx, request)
	switch {
	case ctx.Err() != nil:
		return Login{}, overdue[checking]
	case err != nil:
		return Login{}, &wire.Refusal{Code: wire.CodeDenied, Text: cmp.Or(wire.CleanText(err.Error(), wire.MaxReason), "you may not join")}
	}
	return login, nil
}

func (l *Lobby) hookAnswered(c *connection, request *Request, login Login, why *wire.Refusal) *wire.Refusal {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handleEvents()
	l.hooks--
	c.address.hooks--
	if why != nil || c.ended.Load() {
		return cmp.Or(l.closing.Load(), why) // the drain may be why the hook could open no room
	}
	if c.hello.Spectate {
		login.Account = "" // a player may also watch
	}
	c.login, c.hello.Name, c.hello.Room = login, request.Name, wire.CleanText(request.Room, wire.MaxName)
	return l.place(c)
}
