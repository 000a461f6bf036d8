package record

import (
	"bytes"
	"errors"
	"io"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// Clip returns the end of a recording, without an End entry, so that the entries which follow may
// be appended. It starts at a keyframe, with the set-ups and events that a jump there would bring.
// keep is told the recording's length, and says how much of it must play.
func Clip(recording []byte, keep func(length time.Duration) time.Duration) ([]byte, error) {
	r, err := NewReader(bytes.NewReader(recording))
	if err != nil {
		return nil, err
	}
	index, length, err := Scan(r)
	if !errors.Is(err, io.EOF) && !errors.Is(err, ErrUnfinished) {
		return nil, err
	}
	end, i := r.Place().Offset, index.latestReady(length-keep(length))
	if i < 0 {
		return bytes.Clone(recording[:end]), nil
	}

	k, clip := &index.keyframes[i], AppendHeader(nil, r.Game)
	for _, offset := range append([]int64{k.Welcome}, index.Messages(k)...) {
		entry, err := r.At(offset)
		if err != nil {
			return nil, err
		}
		if offset == k.Welcome {
			m, _ := wire.ParseMessage(entry.Bytes) // the index has read it
			m.Welcome.Seq, m.Welcome.Tick, m.Welcome.Packet = k.Seq, k.Tick, max(k.Packet-1, 0)
			entry.Bytes = m.Marshal()
		}
		clip = AppendEntry(clip, 0, Message, entry.Bytes)
	}
	return append(clip, recording[k.Offset:end]...), nil
}
