//go:build unix

package simtest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/internal/clock"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/scenes"
	"example.com/hindsight/scenes/scene"
)

// acker is a client that acks and steers but decodes nothing, so that nearly all the CPU time
// of a benchmark is the host's. Its link loses 2% of datagrams each way.
type acker struct {
	link.Nowhere
	clock *clock.Fake
	dice  *rand.Rand
	host  link.Receiver
	lag   int // in ticks, each way

	inbox  [16][]wire.Part // rings by the tick of arrival
	outbox [16][]byte
	tick   int

	ack            uint16
	ackBits        uint32
	epoch          uint8
	made, received uint16
	steer          [2]int64
	bytes          int
}

func (a *acker) SendDatagram(b []byte) {
	a.bytes += len(b)
	if header, _, err := wire.ParsePart(b); err == nil && a.dice.IntN(50) != 0 {
		due := &a.inbox[(a.tick+a.lag)%len(a.inbox)]
		*due = append(*due, header)
	}
}

func (a *acker) step(ticksPerPacket int) {
	a.tick++
	arrived := &a.inbox[a.tick%len(a.inbox)]
	for _, header := range *arrived {
		a.ackBits, a.ack = a.ackBits<<(header.Packet-a.ack)|1, header.Packet
		a.epoch, a.received = header.Epoch, header.Applied+uint16(header.Queued)
	}
	*arrived = (*arrived)[:0]
	if a.made++; a.dice.IntN(30) == 0 {
		a.steer = [2]int64{a.dice.Int64N(17) - 8, a.dice.Int64N(17) - 8}
	}
	if a.tick%ticksPerPacket == 0 && a.dice.IntN(50) != 0 {
		due := &a.outbox[(a.tick+a.lag-1)%len(a.outbox)]
		*due = a.appendInputPacket(*due)
	}
	if due := &a.outbox[a.tick%len(a.outbox)]; len(*due) > 0 {
		a.host.Datagram(*due)
		*due = (*due)[:0]
	}
}

func (a *acker) appendInputPacket(b []byte) []byte {
	b = binary.LittleEndian.AppendUint16(b, a.ack)
	b = binary.LittleEndian.AppendUint32(b, a.ackBits)
	b = binary.LittleEndian.AppendUint16(append(b, 0), a.received+1)
	seen := a.clock.Now() - time.Duration(a.lag)*tick - netcode.DefaultDelay
	b = append(b, 0b1111) // the columns that follow
	for _, value := range []int64{seen.Milliseconds(), int64(a.epoch), a.steer[0], a.steer[1]} {
		b = binary.AppendVarint(b, value)
	}
	for range min(a.made-a.received, wire.MaxInputs) - 1 {
		b = append(b, 0)
	}
	return b
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// benchmarkRoom runs one room, whose players' lags are spread from 1 to 9 ticks each way.
// An iteration is a second.
func benchmarkRoom(b *testing.B, players, rate int, rules func(*scene.Room) scene.Rules) {
	fake := &clock.Fake{}
	var in door
	options := netcode.ServerOptions{Rate: rate, Extensions: in.extensions()}
	clock.Set(&options, fake)
	server, err := netcode.NewServer(scene.Game(), rules, options)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = server.Close() }()
	clients := make([]*acker, players)
	for i := range clients {
		a := &acker{clock: fake, dice: rand.New(rand.NewPCG(uint64(i), 1)), lag: 1 + (2*i+1)*9/(2*players), tick: i}
		if a.host, err = in.accept(a); err != nil {
			b.Fatal(err)
		}
		a.host.Message([]byte(`{"hello":{"version":2}}`))
		clients[i] = a
	}
	run := func(seconds int) (bytes int) {
		for range seconds * netcode.TickRate {
			fake.Advance(wire.TickTime(wire.TickAt(fake.Now())+1) - fake.Now())
			for _, a := range clients {
				a.step(netcode.TickRate / rate)
				bytes, a.bytes = bytes+a.bytes, 0
			}
		}
		return bytes
	}
	run(4)
	start, bytes := cpuTime(b), 0
	for b.Loop() {
		bytes += run(1)
	}
	b.ReportMetric(float64((cpuTime(b)-start).Microseconds())/float64(b.N*netcode.TickRate), "cpu-µs/tick")
	b.ReportMetric(float64(bytes)/float64(b.N*players), "B/s/client")
	if stats := server.Stats(); stats.Rooms[0].Players != players || stats.Connections != players {
		b.Fatalf("not all players stayed: %+v", stats)
	}
}

func startScene(name string) func(*scene.Room) scene.Rules {
	return func(room *scene.Room) scene.Rules {
		s, _ := scenes.Find(name)
		return s.Start(room, scene.Config{Entities: s.Entities, Dice: rand.New(rand.NewPCG(1, 1))})
	}
}

// sightRadius is how far a player of a big world sees, in px.
const sightRadius = 600

// A fog hides what is beyond sightRadius.
type fog func(*scene.Room, *scene.Rules)

func fogByVisible(room *scene.Room, rules *scene.Rules) {
	rules.Visible = func(p *scene.Player, e *scene.Shape) bool {
		avatar := room.Get(p.Avatar())
		x, y := e.X-avatar.X, e.Y-avatar.Y
		return x*x+y*y <= sightRadius*sightRadius
	}
}

func fogByInterest(_ *scene.Room, rules *scene.Rules) {
	rules.Interest.Radius = sightRadius
	rules.Interest.Position = func(e *scene.Shape) (x, y float64, placed bool) { return e.X, e.Y, true }
}

// bigWorld has discs, of which the first so many drift at 60 to 180 px/s as in hello. Each
// player's avatar is one of those, and keeps far enough from the walls to have about seen others in sight.
func bigWorld(entities, moving, seen int, hide fog) func(*scene.Room) scene.Rules {
	return func(room *scene.Room) scene.Rules {
		dice := rand.New(rand.NewPCG(1, 1))
		side := sightRadius * math.Sqrt(math.Pi*float64(entities)/float64(seen))
		type disc struct {
			*scene.Shape
			x, y, vx, vy, inset float64
		}
		discs := make([]disc, entities)
		for i := range discs {
			d := &discs[i]
			if i < 64 {
				d.inset = sightRadius
			}
			d.x, d.y = d.inset+dice.Float64()*(side-2*d.inset), d.inset+dice.Float64()*(side-2*d.inset)
			sin, cos := math.Sincos(dice.Float64() * 2 * math.Pi)
			speed := (60 + 120*dice.Float64()) / netcode.TickRate
			d.vx, d.vy = cos*speed, sin*speed
			_, d.Shape = room.Spawn(scene.Shape{X: d.x, Y: d.y, Size: 8, Shade: uint8(dice.IntN(8))})
		}
		rules := scene.Rules{
			Join: func(p *scene.Player) { p.SetAvatar(netcode.ID(p.ID())) },
			Tick: func() {
				for i := range discs[:moving] {
					d := &discs[i]
					if d.x += d.vx; d.x < d.inset || d.x > side-d.inset {
						d.vx = -d.vx
					}
					if d.y += d.vy; d.y < d.inset || d.y > side-d.inset {
						d.vy = -d.vy
					}
					d.X, d.Y = d.x, d.y
				}
			},
		}
		if hide != nil {
			hide(room, &rules)
		}
		return rules
	}
}

func BenchmarkTick(b *testing.B) {
	for _, work := range []struct {
		name          string
		players, rate int
		rules         func(*scene.Room) scene.Rules
	}{
		{"circle1", 1, 60, startScene("circle")},
		{"circle64", 64, 60, startScene("circle")},
		{"hello64", 64, 30, startScene("hello")},
		{"bigClear", 32, 30, bigWorld(2000, 2000, 400, nil)},
		{"bigVisible", 32, 30, bigWorld(2000, 2000, 400, fogByVisible)},
		{"bigFog", 32, 30, bigWorld(2000, 2000, 400, fogByInterest)},
		{"bigResting", 32, 30, bigWorld(2000, 64, 400, nil)},
		{"hugeFog", 64, 60, bigWorld(16000, 16000, 200, fogByInterest)},
	} {
		b.Run(work.name, func(b *testing.B) { benchmarkRoom(b, work.players, work.rate, work.rules) })
	}
}
