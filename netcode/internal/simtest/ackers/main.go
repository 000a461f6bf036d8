// Command ackers is a crowd for debug/bench: UDP clients that ack snapshots and steer, but decode
// nothing. Whole clients take five times the CPU of their host, so they cannot fill one on its
// own machine. The host must run at -rate 30, and the first two fields of its input must steer.
package main

import (
	"context"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"sync"
	"time"

	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/transport/udp"
	"example.com/hindsight/netcode/internal/wire"
)

const (
	packetInterval  = time.Second / 30
	inputsPerPacket = 2
	// The crowd sends in this many groups, one after the other, so that its packets do not all come at once.
	groups = 8
	// mostBehind is how late a group's turn may be before the run is void.
	mostBehind = time.Second
	// An input is the usual columns, and then the stick's x and y.
	width = wire.InputFields + 2
)

// delay is how far in the past an acker claims to draw, as a client does by default.
const delay = 75 * time.Millisecond

func main() {
	address := flag.String("join", "", "the host's `address`")
	count := flag.Int("clients", 1, "how many join")
	loss := flag.Float64("loss", 0, "the `share` of datagrams that are lost each way")
	var lags []time.Duration
	flag.Func("lag", "a `delay` each way; give several to share them out", func(text string) error {
		lag, err := time.ParseDuration(text)
		lags = append(lags, lag)
		return err
	})
	flag.Parse()
	if lags == nil {
		lags = []time.Duration{0}
	}

	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt) // for as long as the process runs
	dice := rand.New(rand.NewPCG(1, 1))
	var crowd [groups][]*acker
	began := time.Now()
	for turn := 0; ctx.Err() == nil; turn++ {
		if turn < *count {
			a := &acker{roundTrip: 2 * lags[turn%len(lags)], loss: *loss, dice: dice}
			a.link = udp.Dialer(*address, udp.Config{})(a)
			a.link.SendMessage([]byte(`{"hello":{"version":2}}`))
			group := &crowd[dice.IntN(groups)]
			*group = append(*group, a)
		}
		// No turn is left out: a crowd that sent less would flatter its host.
		due := began.Add(time.Duration(turn) * packetInterval / groups)
		time.Sleep(time.Until(due))
		now := time.Now()
		if now.Sub(due) > mostBehind {
			log.Fatalf("the crowd has fallen %v behind, with %d clients", mostBehind, min(turn+1, *count))
		}
		for _, a := range crowd[turn%groups] {
			a.step(now)
		}
	}
}

// acker is one client. It holds each snapshot back for a whole round trip and answers at once,
// which its host cannot tell from a delay each way.
type acker struct {
	link      link.Link
	roundTrip time.Duration
	loss      float64
	dice      *rand.Rand

	mu       sync.Mutex
	underway []arrival

	newest   wire.Part
	steer    [2]int32
	packet   wire.InputPacket // its inputs are those that the host is not known to have
	datagram []byte
}

type arrival struct {
	header wire.Part
	due    time.Time
}

func (a *acker) Message(b []byte) {
	if m, err := wire.ParseMessage(b); err == nil && m.Bye != nil {
		a.Closed(m.Bye)
	}
}

func (a *acker) Closed(err error) { log.Fatal("a client's link has ended: ", err) }

func (a *acker) Datagram(b []byte) {
	if header, _, err := wire.ParsePart(b); err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.underway = append(a.underway, arrival{header, time.Now().Add(a.roundTrip)})
	}
}

func (a *acker) lost() bool { return a.dice.Float64() < a.loss }

// step reads the headers that are due, makes the next inputs, and sends a packet.
func (a *acker) step(now time.Time) {
	p := &a.packet
	a.mu.Lock()
	for ; len(a.underway) > 0 && a.underway[0].due.Before(now); a.underway = slices.Delete(a.underway, 0, 1) {
		if next := a.underway[0]; !a.lost() {
			a.newest = next.header
			p.Ack, p.AckBits, p.Held = a.newest.Packet, p.AckBits<<(a.newest.Packet-p.Ack)|1, now.Sub(next.due)
		}
	}
	a.mu.Unlock()

	first := a.newest.Applied + uint16(a.newest.Queued) + 1
	p.First, p.Inputs = first, slices.Delete(p.Inputs, 0, min(int(first-p.First)*width, len(p.Inputs)))
	if a.dice.IntN(30) == 0 {
		a.steer = [2]int32{a.dice.Int32N(17) - 8, a.dice.Int32N(17) - 8}
	}
	for i := range min(inputsPerPacket, wire.MaxInputs-len(p.Inputs)/width) {
		seen := (wire.TickTime(int64(a.newest.Tick)+int64(i)) - delay).Milliseconds()
		p.Inputs = append(p.Inputs, int32(seen), int32(a.newest.Epoch), a.steer[0], a.steer[1])
	}
	if !a.lost() {
		a.datagram = p.Append(a.datagram[:0], width)
		a.link.SendDatagram(a.datagram)
	}
}
