package netcode

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/stream"
	"example.com/hindsight/netcode/internal/wire"
)

// Why a request has no answer. Each error of [Call] matches one of the first three.
var (
	// ErrRefused says that the rule ran, and replied with an error. The text is that error's.
	ErrRefused = stream.ErrRefused
	// ErrNotRun says that the rule has not run and never will, so it is safe to ask again.
	ErrNotRun = stream.ErrNotRun
	// ErrUnanswered says that the rule may have run: the request had left when the context
	// ended, the seat was lost, or the client ended.
	ErrUnanswered = stream.ErrUnanswered
	// ErrUnsupported says that the host's version of the game lacks the type of a command, or has
	// no [Rules.Request]. For a request it comes with ErrNotRun.
	ErrUnsupported = stream.ErrUnsupported
)

// Reply answers a request. The answer is nil, or a value of one of the types in [Game.Events].
// If err is not nil, the player gets its text instead, with [ErrRefused]. Only the first call counts,
// and none does once the player has left.
type Reply func(answer any, err error)

func (r *Room[E, I]) replyTo(request room.Request) Reply {
	replied := false
	return func(answer any, err error) {
		switch {
		case replied:
		case err != nil:
			request.Refuse(err.Error())
		case answer == nil:
			request.Answer(wire.Payload{})
		default:
			request.Answer(r.encode(answer))
		}
		replied = true
	}
}

// Call sends a value of one of the types in [Game.Commands] to [Rules.Request], and waits for
// the answer, of type A. The rule runs at most once, in order with the client's commands, and the
// call outlasts a broken link. A nil answer gives the zero A.
//
//	receipt, err := netcode.Call[Receipt](ctx, client, Buy{Item: "sword"})
func Call[A, E, I any](ctx context.Context, c *Client[E, I], request any) (A, error) {
	if ctx.Err() != nil {
		return *new(A), fmt.Errorf("%w: %w", ErrNotRun, context.Cause(ctx))
	}
	pending := Ask[A](c, request)
	select {
	case <-pending.Done():
	case <-ctx.Done():
		pending.cancel(context.Cause(ctx))
	}
	return pending.Result()
}

// Ask is [Call] for a game loop, which must not wait. At most 256 requests can be pending.
func Ask[A, E, I any](c *Client[E, I], request any) *Pending[A] {
	q := stream.NewRequest()
	if err := c.send(request, q); err != nil {
		q.Finish(nil, fmt.Errorf("%w: %w", ErrNotRun, err))
	}
	return &Pending[A]{q, func(cause error) { c.locked(func(time.Duration) { c.session.Cancel(q, cause) }) }}
}

// Pending is a request that was made by [Ask]. It is safe for concurrent use.
type Pending[A any] struct {
	request *stream.Request
	cancel  func(cause error)
}

// Done returns a channel that closes when the request has its result.
func (p *Pending[A]) Done() <-chan struct{} { return p.request.Done }

// Ready reports whether the request has its result.
func (p *Pending[A]) Ready() bool {
	select {
	case <-p.Done():
		return true
	default:
		return false
	}
}

// Cancel gives up the wait. A request that has not left yet never will.
func (p *Pending[A]) Cancel() { p.cancel(context.Canceled) }

// Result waits until the request is done, and returns what [Call] would.
func (p *Pending[A]) Result() (A, error) {
	<-p.Done()
	answer, ok := p.request.Answer.(A)
	if !ok && p.request.Answer != nil {
		return answer, fmt.Errorf("%w: its answer is a %T, and no %v", ErrUnanswered, p.request.Answer, reflect.TypeFor[A]())
	}
	return answer, p.request.Err
}
