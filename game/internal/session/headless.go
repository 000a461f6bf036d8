package session

import (
	"context"
	"io"
	"time"

	"example.com/hindsight/scenes/scene"
)

// frameRate is that of a client without a window.
const frameRate = 60

// Watch computes a client's frames as a window would, and hands them to onFrame.
// It returns the client's error when that ends, or nil when ctx does.
func Watch(ctx context.Context, client *scene.Client, onFrame func(scene.Frame)) error {
	ticker := time.NewTicker(time.Second / frameRate)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-client.Done():
			return client.Err()
		case <-ticker.C:
			onFrame(client.Frame())
		}
	}
}

// JoinAsFirst adds a bot whose frames the caller computes, as with [Watch], and
// gives to steer. Call it once, before [Bots.Add]; close the client yourself.
// record may be nil.
func (b *Bots) JoinAsFirst(record io.Writer) (client *scene.Client, steer func(scene.Frame), err error) {
	b.made++
	own := b.options.clientFor(b.made)
	own.Record = record
	if client, err = b.join(own); err != nil {
		return nil, nil, err
	}
	return client, (&botPlayer{client: client, options: b.options, number: b.made}).steer, nil
}

// Rush hands each frame of the recording to onFrame, as fast as it can, until the
// recording or ctx ends.
func (r *Replay) Rush(ctx context.Context, onFrame func(scene.Frame)) error {
	for frame := time.Duration(0); ctx.Err() == nil; frame++ {
		at := frame * time.Second / frameRate
		if at > r.Length() {
			break
		}
		if err := r.Seek(at); err != nil {
			return err
		}
		onFrame(r.Client().Frame())
	}
	return nil
}
