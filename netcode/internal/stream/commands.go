package stream

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	// maxCommands bounds those that the host has not acknowledged. It holds all that the rate
	// limit lets through while a seat waits.
	maxCommands = 1024
	// maxRequests bounds those that have no answer yet.
	maxRequests = 256
	// resendEvery paces a backlog. It is faster than commands may be given, so that the backlog
	// shrinks, and with the acks still slower than the host allows.
	resendEvery = time.Second / 30
)

// What became of a request that has no answer. See the errors of package netcode.
var (
	ErrNotRun      = errors.New("the request did not run")
	ErrUnanswered  = errors.New("the request may have run")
	ErrRefused     = errors.New("the rules refused the request")
	ErrUnsupported = errors.New("the host's version of the game does not take it")
)

// RuleError is the reason that a rule gave for refusing a request. It matches ErrRefused.
type RuleError string

func (e RuleError) Error() string { return string(e) }

// Is makes it match ErrRefused.
func (e RuleError) Is(target error) bool { return target == ErrRefused }

// Request is a command that expects an answer.
type Request struct {
	// Done closes once Answer and Err are set.
	Done   chan struct{}
	Answer any
	Err    error

	number int64 // 0 until it has been sent
}

// NewRequest returns a request that is not done.
func NewRequest() *Request { return &Request{Done: make(chan struct{})} }

// Finish sets the outcome. It is called once.
func (r *Request) Finish(answer any, err error) {
	r.Answer, r.Err = answer, err
	close(r.Done)
}

// command is a wire.Message that waits for its acknowledgement.
type command struct {
	message []byte
	request *Request // or nil
}

// withdrawn stands for a request that must not run any more. Taking the request out would
// change the numbers of the commands behind it, which a saved token may hold.
var withdrawn = wire.Message{Command: &wire.Payload{}}.Marshal()

// Commands is the client's end of a seat's stream to the host. Commands carry no number:
// the welcome says how many the host has, and the link keeps the order from there.
type Commands struct {
	acked    int64     // how many the host has taken
	waiting  []command // those after that
	risked   int       // how many of waiting the host may have, from any connection
	sent     int       // how many of waiting this connection has carried
	requests []*Request

	given, paced clock.Allowance
}

// NewCommands returns the commands of a client that starts from a token, which may be the zero one.
func NewCommands(from Token) *Commands {
	c := &Commands{
		acked: from.Commands, risked: len(from.Unacked),
		given: clock.Allowance{Burst: wire.CommandBurst, Every: wire.CommandEvery},
	}
	for _, message := range from.Unacked {
		c.waiting = append(c.waiting, command{message: message})
	}
	return c
}

// Add queues a command. If request is not nil, it gets the host's answer.
func (c *Commands) Add(now time.Duration, payload wire.Payload, request *Request) error {
	switch {
	case len(c.waiting) >= maxCommands:
		return fmt.Errorf("%d commands are waiting for the host already", maxCommands)
	case request != nil && len(c.requests) == maxRequests:
		return fmt.Errorf("%d requests are waiting for their answers already", maxRequests)
	case !c.given.Take(now):
		return fmt.Errorf("too many commands: the limit is %d a second", time.Second/wire.CommandEvery)
	}
	if payload.Request = request != nil; payload.Request {
		c.requests = append(c.requests, request)
	}
	c.waiting = append(c.waiting, command{wire.Message{Command: &payload}.Marshal(), request})
	return nil
}

var errSeatLost = errors.New("the seat was lost")

// Connect starts a connection to a seat that has taken that many commands. If it is another seat
// than before, what the old one may have taken is not sent again.
func (c *Commands) Connect(taken int64, sameSeat bool) {
	if sameSeat {
		c.Ack(taken)
	} else {
		c.drop(c.risked)
		c.abandon(errSeatLost, maxNumber)
	}
	c.acked, c.sent = taken, 0
	c.paced = clock.Allowance{Burst: wire.CommandBurst, Every: resendEvery}
}

// Ack notes that the host has taken that many commands.
func (c *Commands) Ack(taken int64) {
	n := min(max(taken-c.acked, 0), int64(c.risked))
	c.acked += n
	c.drop(int(n))
}

func (c *Commands) drop(n int) {
	c.waiting, c.risked, c.sent = slices.Delete(c.waiting, 0, n), c.risked-n, max(c.sent-n, 0)
}

// Next returns the next message that the connection may send by now, or nil.
func (c *Commands) Next(now time.Duration) []byte {
	if c.sent == len(c.waiting) || !c.paced.Take(now) {
		return nil
	}
	next := c.waiting[c.sent]
	c.sent++
	c.risked = max(c.risked, c.sent)
	if next.request != nil {
		next.request.number = c.acked + int64(c.sent)
	}
	return next.message
}

// Answer finishes the request with that number, if it still waits.
func (c *Commands) Answer(number int64, answer any, err error) {
	if i := slices.IndexFunc(c.requests, func(r *Request) bool { return r.number == number && number > 0 }); i >= 0 {
		c.requests[i].Finish(answer, err)
		c.requests = slices.Delete(c.requests, i, i+1)
	}
}

// Cancel fails a request that still waits, for the given cause. If it has not been sent, it never will be.
func (c *Commands) Cancel(r *Request, cause error) {
	i := slices.Index(c.requests, r)
	if i < 0 {
		return
	}
	c.requests = slices.Delete(c.requests, i, i+1)
	if i := slices.IndexFunc(c.waiting, func(w command) bool { return w.request == r }); i >= 0 {
		c.waiting[i] = command{message: withdrawn}
	}
	outcome := ErrUnanswered
	if r.number == 0 {
		outcome = ErrNotRun
	}
	r.Finish(nil, fmt.Errorf("%w: %w", outcome, cause))
}

// abandon cancels the requests that were sent with numbers up to last.
func (c *Commands) abandon(cause error, last int64) {
	for _, r := range slices.Clone(c.requests) {
		if r.number > 0 && r.number <= last {
			c.Cancel(r, cause)
		}
	}
}

var errNewHost = errors.New("the host has changed")

// HandedOver comes before Connect, at a host that has taken over from the last. It cancels the requests
// that the old host had taken, since their answers will not come.
func (c *Commands) HandedOver(taken int64) {
	c.Ack(taken)
	c.abandon(errNewHost, c.acked)
}

var errAnswerLost = errors.New("too many events were waiting, and the host dropped some")

// Missed cancels the requests whose answers may be among messages that the host has dropped.
func (c *Commands) Missed() { c.abandon(errAnswerLost, c.acked) }

// End cancels all requests.
func (c *Commands) End(cause error) {
	for len(c.requests) > 0 {
		c.Cancel(c.requests[0], cause)
	}
}

// Save puts the position and the unacknowledged commands in a token. Requests are left
// out, because their callers will not be there for the answers.
func (c *Commands) Save(to *Token) {
	to.Commands = c.acked
	for _, w := range c.waiting {
		if w.request != nil {
			w.message = withdrawn
		}
		to.Unacked = append(to.Unacked, w.message)
	}
}
