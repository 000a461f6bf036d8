package socket

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// maxGather is the longest that a busy host lets packets collect before it reads
	// them: a quarter of a tick, and input waits for the next tick in any case.
	maxGather = 4 * time.Millisecond
	// A host is busy above busyAbove packets in a busyPeriod, which takes about six
	// players at 60 Hz. Smaller games read each packet as it comes.
	busyAbove  = 80
	busyPeriod = 250 * time.Millisecond
	// gatherPackets is enough to be worth a wake-up, and a quarter of what the smallest
	// default buffer holds. A host that gets more in maxGather reads sooner.
	gatherPackets = 64
)

// pace decides how a reader waits, from the rate at which packets come.
type pace struct {
	current, previous int // packets read in a busyPeriod
	periodEnds        time.Time
}

// gather returns how long to let packets collect, or 0 to wait for the next one.
func (p *pace) gather(now time.Time) time.Duration {
	if late := now.Sub(p.periodEnds); late >= 0 {
		p.previous, p.current, p.periodEnds = p.current, 0, now.Add(busyPeriod)
		if late > busyPeriod {
			p.previous = 0
		}
	}
	packets := max(p.current, p.previous)
	if packets <= busyAbove {
		return 0
	}
	return min(maxGather, busyPeriod*gatherPackets/time.Duration(packets))
}

// waiter puts a socket's reader to sleep. Go's network poller wakes a thread for each
// packet that arrives on a descriptor that it watches, and for each that leaves. So it
// is given a duplicate of the socket only while the host is not busy, and a timer otherwise.
type waiter struct {
	timer     *os.File // a timerfd, which wakes one thread where time.Sleep wakes three
	timerConn syscall.RawConn
	duration  time.Duration // of the coming sleep; 0 once the timer is set
	setTimer  func(fd uintptr) (expired bool)

	mu      sync.Mutex
	watched *os.File // nil while the host is busy
	closed  bool
}

func newWaiter() (*waiter, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	w := &waiter{timer: os.NewFile(uintptr(fd), "timer")}
	w.setTimer = func(fd uintptr) bool {
		if w.duration == 0 {
			return true
		}
		once := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(w.duration))}
		_, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&once)), 0, 0, 0)
		w.duration = 0
		return errno != 0
	}
	w.timerConn, err = w.timer.SyscallConn()
	return w, err
}

// sleep takes the socket from the poller, and waits for d.
func (w *waiter) sleep(d time.Duration) error {
	w.mu.Lock()
	w.unwatch()
	w.mu.Unlock()
	w.duration = d
	if w.timerConn.Read(w.setTimer) != nil {
		return net.ErrClosed
	}
	return nil
}

// watch gives the socket to the poller, and returns a connection whose Read waits for
// packets.
func (w *waiter) watch(socket syscall.RawConn) (syscall.RawConn, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, net.ErrClosed
	}
	if w.watched == nil {
		file, err := duplicate(socket, true)
		if err != nil {
			return nil, err
		}
		w.watched = file
	}
	return w.watched.SyscallConn()
}

// unwatch takes the socket from the poller. The caller holds mu.
func (w *waiter) unwatch() {
	if w.watched != nil {
		_ = w.watched.Close() // the socket stays open
		w.watched = nil
	}
}

// close ends the reader's wait.
func (w *waiter) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	w.unwatch()
	return w.timer.Close()
}

// duplicate returns another descriptor of a socket. The poller watches those files that
// are non-blocking when they are made.
func duplicate(socket syscall.RawConn, watched bool) (file *os.File, err error) {
	controlErr := socket.Control(func(fd uintptr) {
		var second int
		if err = unix.SetNonblock(int(fd), watched); err == nil {
			second, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
		}
		if err == nil {
			file = os.NewFile(uintptr(second), "udp")
		}
	})
	return file, errors.Join(controlErr, err)
}
