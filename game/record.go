//go:build !server

package game

import (
	"context"
	"io"
	"sync/atomic"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// recorder gives a window's one recording to the first of its clients that gets a
// seat, so that a join that fails does not use it up. The zero value is ready to use.
type recorder struct{ taken atomic.Bool }

// connect makes a client, which writes to options.Record if it turns out to be that one.
func (r *recorder) connect(options netcode.ClientOptions, join func(netcode.ClientOptions) (*scene.Client, error)) (*scene.Client, error) {
	if options.Record == nil || r.taken.Load() {
		options.Record = nil
		return join(options)
	}
	t := &heldWriter{to: options.Record, decided: make(chan struct{})}
	options.Record = t
	client, err := join(options)
	if err != nil {
		return nil, err
	}
	go func() {
		if client.Wait(context.Background()) != nil || r.taken.Swap(true) {
			t.to = io.Discard
		}
		close(t.decided)
	}()
	return client, nil
}

// heldWriter blocks a client's writes until it has a seat or has ended. The client
// writes off its frames' goroutine, and keeps what arrives meanwhile.
type heldWriter struct {
	to      io.Writer
	decided chan struct{}
}

func (t *heldWriter) Write(data []byte) (int, error) {
	<-t.decided
	return t.to.Write(data)
}
