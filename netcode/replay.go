package netcode

import (
	"errors"
	"fmt"
	"io"
	"time"

	"example.com/hindsight/netcode/internal/client"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/record"
	"example.com/hindsight/netcode/internal/wire"
)

// Replay plays a recording made through [ClientOptions.Record]: each packet arrives
// again when it did then, so one can try other [Settings] on the same stutter. It
// streams the file, and its memory does not grow with the length. Use it from one
// goroutine.
type Replay[E, I any] struct {
	client *Client[E, I]
	file   io.ReadSeeker
	length time.Duration
	cut    error

	clock      *clock.Fake
	reader     *record.Reader
	next       record.Entry // read and not yet delivered, if waiting
	waiting    bool
	connection *client.Connection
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
	r := &Replay[E, I]{file: file, clock: &clock.Fake{}}
	r.client = blankClient(compiled, r.clock, settings)
	if err := r.rewind(); err != nil {
		return nil, err
	}
	if r.reader.Game != game.Name {
		return nil, fmt.Errorf("the recording is of the game %q, not %q", CleanText(r.reader.Game, maxAbout), game.Name)
	}
	for err == nil {
		if r.next, err = r.reader.Next(); err == nil {
			r.length = r.next.At
		}
	}
	if errors.Is(err, record.ErrCut) {
		r.cut = fmt.Errorf("%w after %v; it plays up to there", err, r.length.Round(100*time.Millisecond))
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := r.rewind(); err != nil {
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

// Warning is nil unless the file is cut off or damaged. Length then ends at the cut.
func (r *Replay[E, I]) Warning() error { return r.cut }

// Seek moves to a position, which is held between zero and Length. To play, seek a
// little further before each [Client.Frame]. Seeking backwards starts the client
// afresh: its totals restart, and the events up to there come again. It fails only
// if the file can no longer be read.
func (r *Replay[E, I]) Seek(position time.Duration) (err error) {
	position = min(max(position, 0), r.length)
	if position < r.Position() {
		if err := r.rewind(); err != nil {
			return err
		}
	}
	r.client.locked(func(time.Duration) { err = r.playUntil(position) })
	return err
}

func (r *Replay[E, I]) rewind() (err error) {
	if _, err = r.file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("cannot wind the recording back: %w", err)
	}
	reader, err := record.NewReader(r.file)
	if err != nil {
		return err
	}
	c := r.client
	c.mu.Lock()
	defer c.mu.Unlock()
	*r.clock = clock.Fake{}
	c.meter.In.Store(0)
	c.start(client.Config{})
	r.reader, r.waiting, r.connection = reader, false, c.machine.Playback()
	return nil
}

func (r *Replay[E, I]) playUntil(position time.Duration) (err error) {
	machine := r.client.machine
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
		switch r.next.Kind {
		case record.Message:
			r.connection.Message(r.next.At, r.next.Bytes)
		case record.Datagram:
			// On a long seek, only what follows the last keyframes needs decoding.
			welcome := machine.Welcome()
			machine.Skim = welcome != nil && position-r.next.At > 2*wire.KeyframeEvery*time.Second/time.Duration(welcome.Rate)
			r.connection.Datagram(r.next.At, r.next.Bytes)
		}
	}
	r.clock.Advance(position - r.clock.Now())
	if err != nil && r.length > position {
		return fmt.Errorf("cannot read the recording: %w", err)
	}
	return nil
}
