package record

import (
	"slices"
	"sort"
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

const (
	// warmUp is for how many seconds' worth of snapshots decoding must have run before the
	// picture is whole: the longest delay, and time to make up for lost parts.
	warmUp = 2
	// A jump brings back the latest recentEvents, and the latest recentOfType of each type.
	recentEvents = 1000
	recentOfType = 100
	// recentScenes is how many set-ups it brings back, since the picture may lag a few behind.
	recentScenes = 8
)

// Keyframe is a place in a recording from which its snapshots can be decoded.
type Keyframe struct {
	Place           // of its first datagram
	Welcome   int64 // the offset of its connection's welcome
	Seq, Tick int64 // of that datagram, in full
	Packet    int64
}

// Index lists a recording's keyframes and messages, so that a replay can jump. It takes
// 16 bytes for each event, and about 60 for each 512 snapshots.
type Index struct {
	keyframes []Keyframe
	ready     []readyKeyframe    // in order of time
	scenes    []int64            // offsets, like the next two
	events    []int64            // all
	ofType    map[string][]int64 // the same, by type
	state     map[stateKey][]version

	// Of the connection that is being read.
	latest  Keyframe // its counters are those of the last datagram
	rate    int64    // 0 before a welcome
	warming int      // the first keyframe that may yet become ready
	thinned int64    // the last snapshot that left entities out, or -1
}

// stateKey names a row, or without a table a chunk.
type stateKey struct {
	table, key string
	chunk      int
}

// version is one message about a row or a chunk.
type version struct {
	offset int64
	patch  bool // it builds on the one before
}

// readyKeyframe says from when on decoding from a keyframe gives the whole picture.
type readyKeyframe struct {
	at       time.Duration
	keyframe int
}

// Add takes each entry of a recording in turn, with the place where it begins.
func (x *Index) Add(place Place, entry Entry) {
	if entry.Kind == Datagram && x.rate > 0 {
		x.addDatagram(place, entry)
	}
	if entry.Kind != Message {
		return
	}
	switch m, _ := wire.ParseMessage(entry.Bytes); { // a bad one ends the replay when it is played
	case m.Welcome != nil && m.Welcome.Valid():
		x.latest = Keyframe{Welcome: place.Offset, Seq: m.Welcome.Seq, Tick: m.Welcome.Tick, Packet: m.Welcome.Packet}
		x.rate, x.warming, x.thinned = int64(m.Welcome.Rate), len(x.keyframes), -1
	case m.Scene != nil:
		x.scenes = append(x.scenes, place.Offset)
	case m.Row != nil:
		x.addState(stateKey{table: m.Row.Type, key: m.Row.Key}, version{offset: place.Offset})
	case m.Chunk != nil:
		x.addState(stateKey{chunk: m.Chunk.Index}, version{place.Offset, m.Chunk.Patch})
	case m.Event != nil:
		if x.ofType == nil {
			x.ofType = map[string][]int64{}
		}
		x.events = append(x.events, place.Offset)
		x.ofType[m.Event.Type] = append(x.ofType[m.Event.Type], place.Offset)
	}
}

func (x *Index) addState(key stateKey, v version) {
	if x.state == nil {
		x.state = map[stateKey][]version{}
	}
	x.state[key] = append(x.state[key], v)
}

func (x *Index) addDatagram(place Place, entry Entry) {
	part, _, err := wire.ParsePart(entry.Bytes)
	if err != nil {
		return
	}
	k := &x.latest
	k.Place, k.Seq, k.Tick, k.Packet = place, wire.Widen(part.Seq, k.Seq), wire.Widen(part.Tick, k.Tick), wire.Widen(part.Packet, k.Packet)
	if n := len(x.keyframes); n == 0 || x.keyframes[n-1].Welcome != k.Welcome ||
		k.Seq/wire.KeyframeEvery > x.keyframes[n-1].Seq/wire.KeyframeEvery {
		x.keyframes = append(x.keyframes, *k)
	}
	if part.Thinned {
		x.thinned = k.Seq
	}
	for ; x.warming < len(x.keyframes); x.warming++ {
		first, needed := x.keyframes[x.warming].Seq, warmUp*x.rate
		if x.thinned >= first {
			needed = wire.KeyframeEvery // the budget spreads the world over many snapshots
		}
		if k.Seq-first <= needed {
			break
		}
		x.ready = append(x.ready, readyKeyframe{entry.At, x.warming})
	}
}

// Before returns where to start, to show position. Snapshots must be decoded from the offset
// decodeFrom on. start is a keyframe before that, so that the statistics have a past, or nil
// for the start of the file. In an outage they lie before the outage.
func (x *Index) Before(position time.Duration) (start *Keyframe, decodeFrom int64) {
	i := x.latestReady(position)
	if i < 0 {
		return nil, 0
	}
	if i > 1 {
		start = &x.keyframes[i-1]
	}
	return start, x.keyframes[i].Offset
}

// latestReady returns the last keyframe from which the picture is whole at position, or -1.
func (x *Index) latestReady(position time.Duration) int {
	n := sort.Search(len(x.ready), func(i int) bool { return x.ready[i].at > position })
	if n == 0 {
		return -1
	}
	return x.ready[n-1].keyframe
}

// Scan reads a recording to its end, and returns its index and the time of its last entry. The error
// is the one that ended it: see [Reader.Next].
func Scan(r *Reader) (x Index, length time.Duration, err error) {
	for {
		place := r.Place()
		entry, err := r.Next()
		if err != nil {
			return x, length, err
		}
		x.Add(place, entry)
		length = entry.At
	}
}

// Messages returns, in order, the offsets of the set-ups, events, rows and chunks from before a keyframe
// that a client which starts there is to be given.
func (x *Index) Messages(k *Keyframe) []int64 {
	latest := func(offsets []int64, n int) []int64 {
		end, _ := slices.BinarySearch(offsets, k.Offset)
		return offsets[max(end-n, 0):end]
	}
	offsets := slices.DeleteFunc(slices.Clone(latest(x.scenes, recentScenes)), func(scene int64) bool { return scene < k.Welcome })
	offsets = append(offsets, latest(x.events, recentEvents)...)
	for _, ofType := range x.ofType {
		offsets = append(offsets, latest(ofType, recentOfType)...)
	}
	for _, versions := range x.state {
		i := sort.Search(len(versions), func(i int) bool { return versions[i].offset >= k.Offset })
		for patch := true; patch && i > 0 && versions[i-1].offset > k.Welcome; i-- {
			offsets, patch = append(offsets, versions[i-1].offset), versions[i-1].patch
		}
	}
	slices.Sort(offsets)
	return slices.Compact(offsets)
}
