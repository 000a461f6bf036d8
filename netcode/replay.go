package netcode

import (
	"errors"
	"fmt"
	"io"
	"time"

	"example.com/hindsight/netcode/internal/client/session"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/wire"
)

// Replay plays a recording made through [ClientOptions.Record]: each packet arrives
// again when it did then, so one can try other [Settings] on the same stutter. It
// streams the file, and keeps only a small index of it. Use it from one goroutine.
type Replay[E, I any] struct {
	client *Client[E, I]
	length time.Duration
	cut    error
	index  record.Index
	first  record.Place // of the first entry after the header

	clock   *clock.Fake
	reader  *record.Reader
	next    record.Entry // read and not yet delivered, if waiting
	waiting bool
}

// NewReplay opens a recording of game, at position zero. It reads the file through
// once, and refuses one that is no recording, of a newer format or of another game.
// Entity fields are matched by name and events by type, so a recording outlives
// additions to the game's structs.
func NewReplay[E, I any](game Game[E, I], file io.ReadSeeker, settings Settings) (*Replay[E, I], error) {
	compiled, err := game.compile()
	if err != nil {
		return nil, err
	}
	if err := settings.check(); err != nil {
		return nil, err
	}
	r := &Replay[E, I]{clock: &clock.Fake{}}
	r.client = blankClient(compiled, r.clock, settings)
	r.client.replay = true
	if r.reader, err = record.NewReader(file); err != nil {
		return nil, err
	}
	r.first = r.reader.Place()
	if r.reader.Game != game.Name {
		return nil, fmt.Errorf("the recording is of the game %q, not %q", CleanText(r.reader.Game, maxAbout), game.Name)
	}
	r.index, r.length, err = record.Scan(r.reader)
	switch length := r.length.Round(100 * time.Millisecond); {
	case errors.Is(err, record.ErrCut):
		r.cut = fmt.Errorf("%w after %v; it plays up to there", err, length)
	case errors.Is(err, record.ErrUnfinished):
		r.cut = fmt.Errorf("%w; it plays the %v that it has", err, length)
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	if err := r.restart(nil); err != nil {
		return nil, err
	}
	return r, nil
}

// Client returns the client that draws the recording at the replay's position. It
// predicts nothing, and ignores input, commands and [Settings.Link].
func (r *Replay[E, I]) Client() *Client[E, I] { return r.client }

// Position is how far the replay has got.
func (r *Replay[E, I]) Position() time.Duration { return r.clock.Now() }

// Length is the position of the last packet.
func (r *Replay[E, I]) Length() time.Duration { return r.length }

// Warning is nil unless the file is cut off, damaged or still being written. Length then ends
// with the last whole entry.
func (r *Replay[E, I]) Warning() error { return r.cut }

// Seek moves to a position, which is held between zero and Length. To play, seek a
// little further before each [Client.Frame]. Seeking backwards starts the client
// afresh: its totals restart, and the events up to there come again, or at least the
// latest thousand and the latest hundred of each type. That takes no longer in a long
// recording than in a short one. It fails only if the file can no longer be read.
func (r *Replay[E, I]) Seek(position time.Duration) (err error) {
	position = min(max(position, 0), r.length)
	start, decodeFrom := r.index.Before(position)
	r.client.locked(func(now time.Duration) {
		if position < now {
			err = r.restart(start)
		}
		if err == nil {
			err = r.playUntil(position, decodeFrom)
		}
	})
	if err != nil {
		return fmt.Errorf("cannot read the recording: %w", err)
	}
	return nil
}

// restart gives the client a new view, at a keyframe or, for nil, at position zero.
func (r *Replay[E, I]) restart(k *record.Keyframe) error {
	*r.clock = clock.Fake{}
	r.client.meter.In.Store(0)
	r.client.newView()
	r.client.session, r.waiting = session.Offline(r.client.view), false
	if k == nil {
		return r.reader.MoveTo(r.first)
	}
	for _, offset := range append([]int64{k.Welcome}, r.index.Messages(k)...) {
		message, err := r.reader.At(offset)
		if err != nil {
			return err
		}
		r.show(0, message.Bytes, false)
	}
	r.client.view.SkipTo(k)
	return r.reader.MoveTo(k.Place)
}

// playUntil delivers the entries up to position. Snapshots before the offset decodeFrom are
// counted but not decoded, since nothing that is to be shown builds on them.
func (r *Replay[E, I]) playUntil(position time.Duration, decodeFrom int64) (err error) {
	view, jump := r.client.view, position-r.clock.Now() > time.Second
	for {
		if !r.waiting {
			if r.next, err = r.reader.Next(); err != nil {
				break
			}
		}
		if r.waiting = r.next.At > position; r.waiting {
			break
		}
		r.client.meter.In.Add(int64(len(r.next.Bytes)))
		view.Skim = r.reader.Place().Offset <= decodeFrom
		switch r.next.Kind {
		case record.Message:
			r.show(r.next.At, r.next.Bytes, jump && !view.Skim)
		case record.Datagram:
			view.Datagram(r.next.At, r.next.Bytes)
		}
	}
	r.clock.Advance(position - r.clock.Now())
	if r.length > position {
		return err
	}
	return nil
}

// show gives the view a recorded message. jumping says that no frames are being drawn.
func (r *Replay[E, I]) show(at time.Duration, message []byte, jumping bool) {
	m, err := wire.ParseMessage(message)
	if m.Welcome != nil && jumping {
		r.client.view.Redraw(at) // the picture that stays until the new connection has one
	}
	if err == nil {
		err = r.client.view.Message(at, m, len(message))
	}
	if err != nil {
		r.client.session.Quit(session.Violation(err))
	}
}
