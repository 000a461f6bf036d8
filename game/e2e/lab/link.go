//go:build lab && linux

package lab

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Conditions are what one direction of a link does to IP packets. The zero value passes
// all of them at once.
type Conditions struct {
	Delay   time.Duration // one way
	Jitter  time.Duration // each packet is up to this much earlier or later
	Reorder bool          // jitter lets packets overtake; otherwise each waits for the one before
	Loss    float64       // share of packets dropped at random; 1 is an outage
	NoUDP   bool          // every UDP packet is dropped
	OnlyUDP bool          // every other packet is dropped

	// Bandwidth is in bits a second, IP headers included; 0 is unlimited. Packets queue for
	// it, and one that would wait longer than Queue is dropped.
	Bandwidth int
	Queue     time.Duration
}

// Counts are the totals of one direction of a link. Bytes include the IP headers.
type Counts struct {
	Packets, Bytes       int // that were offered, the dropped ones too
	UDPPackets, UDPBytes int // the part of those that was UDP
	Lost                 int // packets dropped by Loss, NoUDP or OnlyUDP
	Overflowed           int // packets dropped because the queue was full
}

// Link is a cable between two TUN devices. This kind of link needs no netem in the kernel.
type Link struct {
	Up   *Direction // from the player, or the home
	Down *Direction // towards it
}

// Set changes both directions.
func (l *Link) Set(c Conditions) {
	l.Up.Set(c)
	l.Down.Set(c)
}

// Pair returns two machines, 10.0.0.1 and 10.0.0.2, and the link between them.
func (l *Lab) Pair(c Conditions) (server, player *Machine, link *Link) {
	l.t.Helper()
	server, player = l.Machine(), l.Machine()
	link = l.link(player, "eth0", server, "eth0", c)
	server.connect("eth0", ipv4(10, 0, 0, 1), ipv4(10, 0, 0, 2))
	player.connect("eth0", ipv4(10, 0, 0, 2), ipv4(10, 0, 0, 1))
	return server, player, link
}

// link gives each of two machines a device. Up leads from near to far.
func (l *Lab) link(near *Machine, nearDevice string, far *Machine, farDevice string, c Conditions) *Link {
	l.t.Helper()
	var running sync.WaitGroup
	l.t.Cleanup(running.Wait) // after the devices have closed
	a, b := near.tun(nearDevice), far.tun(farDevice)
	link := &Link{Up: newDirection(1, b), Down: newDirection(2, a)}
	link.Set(c)
	running.Go(func() { link.Up.carry(a) })
	running.Go(func() { link.Down.carry(b) })
	return link
}

// tun makes a device, and returns the file that reads and writes its packets.
func (m *Machine) tun(name string) (device *os.File) {
	m.lab.t.Helper()
	m.lab.Check(m.Do(func() error {
		request, err := unix.NewIfreq(name)
		if err != nil {
			return err
		}
		fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		if err != nil {
			return os.NewSyscallError("open /dev/net/tun", err)
		}
		request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
		err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request)
		device = os.NewFile(uintptr(fd), name) // only a device that is set up can be polled
		m.lab.t.Cleanup(func() { _ = device.Close() })
		return err
	}))
	// The default of 500 would drop part of a tick's burst to hundreds of clients, uncounted.
	m.ip("link set %s txqueuelen 10000", name)
	return device
}

const (
	mtu          = 1500
	ipProtocolAt = 9 // the offset of that field in an IPv4 header
	// maxInFlight bounds the memory of a link with delay and no Bandwidth.
	maxInFlight = 1 << 16
)

// Direction is one way of a Link. Its methods may be called at any time.
type Direction struct {
	to    *os.File
	timer *time.Timer // for the first of inFlight

	mu         sync.Mutex
	conditions Conditions
	counts     Counts
	tap        func(packet []byte)
	random     *rand.Rand
	busyUntil  time.Time // when the queue for the bandwidth will be empty
	inFlight   []packet  // in the order of arrival
}

type packet struct {
	arrives time.Time
	data    []byte
}

func newDirection(seed uint64, to *os.File) *Direction {
	d := &Direction{to: to, random: rand.New(rand.NewPCG(seed, 0))}
	d.timer = time.AfterFunc(time.Hour, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.deliver()
	})
	return d
}

// Set changes the conditions. Packets that are queued or under way keep their times.
func (d *Direction) Set(c Conditions) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.conditions = c
}

// Tap shows listen each IP packet that is offered from now on. It must not keep the bytes.
func (d *Direction) Tap(listen func(packet []byte)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tap = listen
}

// Counts returns the totals so far.
func (d *Direction) Counts() Counts {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.counts
}

// carry takes packets from a device until it closes.
func (d *Direction) carry(from *os.File) {
	defer d.timer.Stop()
	buffer := make([]byte, mtu)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		d.mu.Lock()
		d.admit(time.Now(), buffer[:n])
		d.deliver()
		d.mu.Unlock()
	}
}

// admit drops a packet, or puts a copy in flight.
func (d *Direction) admit(now time.Time, data []byte) {
	if d.tap != nil {
		d.tap(data)
	}
	c := d.conditions
	udp := data[ipProtocolAt] == unix.IPPROTO_UDP
	d.counts.Packets++
	d.counts.Bytes += len(data)
	if udp {
		d.counts.UDPPackets++
		d.counts.UDPBytes += len(data)
	}
	if (udp && c.NoUDP) || (!udp && c.OnlyUDP) || d.random.Float64() < c.Loss {
		d.counts.Lost++
		return
	}
	wait := max(d.busyUntil.Sub(now), 0)
	if (c.Bandwidth > 0 && wait > c.Queue) || len(d.inFlight) >= maxInFlight {
		d.counts.Overflowed++
		return
	}
	if c.Bandwidth > 0 {
		wait += time.Duration(8*len(data)) * time.Second / time.Duration(c.Bandwidth)
		d.busyUntil = now.Add(wait)
	}
	jitter := time.Duration((2*d.random.Float64() - 1) * float64(c.Jitter))
	p := packet{now.Add(wait + c.Delay + jitter), bytes.Clone(data)}
	place := len(d.inFlight)
	if c.Reorder {
		place = sort.Search(place, func(i int) bool { return d.inFlight[i].arrives.After(p.arrives) })
	}
	d.inFlight = slices.Insert(d.inFlight, place, p)
}

// deliver writes the packets whose time has come, and sets the timer for the next.
func (d *Direction) deliver() {
	for len(d.inFlight) > 0 {
		if wait := time.Until(d.inFlight[0].arrives); wait > 0 {
			d.timer.Reset(wait)
			return
		}
		_, _ = d.to.Write(d.inFlight[0].data) // a device that is down loses it
		d.inFlight = d.inFlight[1:]
	}
}
