package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	// botInterval is the pace of the one goroutine that plays for all bots.
	botInterval = time.Second / 30
	// Up to fewBots compute a frame in every step. With more, each does so in
	// one step of crowdStride: well within the 200 ms
	// after which a client's input goes neutral.
	fewBots     = 16
	crowdStride = 3
	// botsPerStep paces the joining. A newcomer gets whole snapshots, which cost both
	// ends ten times the usual, and a process that falls behind gets more of them.
	botsPerStep = 4
)

// BotOptions configure scripted players.
type BotOptions struct {
	// Scenes are those that they can play. In any other they stand still.
	Scenes []scene.Scene
	// Seed, unless 0, seeds their random numbers.
	Seed uint64
	// Client is for each of them, but for Record, Standby and JoinData. With no Name they are numbered.
	Client netcode.ClientOptions
	// Logger hears why bots had to leave. Nil means [slog.Default].
	Logger *slog.Logger
}

// Bots is a group of scripted players, each a whole client. It is safe for
// concurrent use.
type Bots struct {
	options BotOptions
	join    func(netcode.ClientOptions) (*scene.Client, error)
	left    atomic.Int64 // waiting or playing

	mu      sync.Mutex
	waiting []botSeat // of those that are yet to join

	started sync.Once
	running sync.WaitGroup
	closing context.Context
	stop    context.CancelFunc

	// Owned by run.
	players    []*botPlayer
	made       int
	lastReason string // the last reason for leaving that was logged
}

// botSeat is the room that a bot asks for, and the token of its seat if it has one from the last host.
type botSeat struct{ room, token string }

// NewBots returns an empty group whose bots will join a host, each on its own socket.
func NewBots(address string, options BotOptions) *Bots {
	return newBots(options, func(o netcode.ClientOptions) (*scene.Client, error) { return Join(address, o) })
}

func newBots(options BotOptions, join func(netcode.ClientOptions) (*scene.Client, error)) *Bots {
	options.Client.Record, options.Client.Standby, options.Client.JoinData = nil, nil, botJoinData
	options.Logger = cmp.Or(options.Logger, slog.Default())
	b := &Bots{options: options, join: join}
	b.closing, b.stop = context.WithCancel(context.Background())
	return b
}

// Add has n more bots join, at most 120 a second. It does not wait.
func (b *Bots) Add(n int) { b.addTo(botSeat{room: b.options.Client.Room}, n) }

func (b *Bots) addTo(seat botSeat, n int) {
	if n <= 0 {
		return
	}
	b.left.Add(int64(n))
	b.mu.Lock()
	b.waiting = append(b.waiting, slices.Repeat([]botSeat{seat}, n)...)
	b.mu.Unlock()
	b.started.Do(func() { b.running.Go(b.run) })
}

// Len is the number of bots that are playing or are yet to.
func (b *Bots) Len() int { return int(b.left.Load()) }

// Wait returns when no bot is left, or ctx ends.
func (b *Bots) Wait(ctx context.Context) {
	for b.Len() > 0 && ctx.Err() == nil {
		time.Sleep(botInterval)
	}
}

// Close has the bots say goodbye, and waits until they have.
func (b *Bots) Close() {
	b.stop()
	b.started.Do(func() {})
	b.running.Wait()
}

func (b *Bots) run() {
	ticker := time.NewTicker(botInterval)
	defer ticker.Stop()
	for step, due := 0, time.Now(); b.closing.Err() == nil; step++ {
		if keepingUp := time.Since(due) < botInterval; keepingUp {
			b.admitSome()
		}
		for _, p := range b.players {
			if len(b.players) <= fewBots || (step+p.number)%crowdStride == 0 {
				p.steer(p.client.Frame())
			}
		}
		b.players = slices.DeleteFunc(b.players, func(p *botPlayer) bool {
			if p.state == netcode.Ended {
				b.remove(p.client.Err())
				_ = p.client.Close() // a bot records nothing, so this cannot fail
			}
			return p.state == netcode.Ended
		})
		due = <-ticker.C
	}
	for _, p := range b.players {
		b.running.Go(func() { _ = p.client.Close() })
	}
}

func (b *Bots) admitSome() {
	most := botsPerStep
	if b.Len() <= fewBots {
		most = 1 // so that they sit in the order of their names
	}
	b.mu.Lock()
	n := min(len(b.waiting), most)
	seats := b.waiting[:n]
	b.waiting = b.waiting[n:]
	b.mu.Unlock()
	for _, seat := range seats {
		b.made++
		options := b.options.clientFor(b.made)
		options.Room, options.Token = seat.room, seat.token
		if client, err := b.join(options); err != nil {
			b.remove(err)
		} else {
			b.players = append(b.players, &botPlayer{client: client, options: b.options, number: b.made})
		}
	}
}

// remove logs why a bot is gone, once for all that go for one reason.
func (b *Bots) remove(reason error) {
	b.left.Add(-1)
	expected := errors.Is(reason, netcode.ErrHostLeft) || errors.Is(reason, netcode.ErrEnded) || errors.Is(reason, netcode.ErrKicked)
	if text := reason.Error(); text != b.lastReason && !expected {
		b.lastReason = text
		b.options.Logger.Warn("a bot is out of the game", "reason", text)
	}
}

func (o BotOptions) clientFor(number int) netcode.ClientOptions {
	options := o.Client
	options.Name = cmp.Or(options.Name, fmt.Sprintf("Bot %d", number))
	return options
}

// botPlayer plays for one client, in whichever scene is on.
type botPlayer struct {
	client  *scene.Client
	options BotOptions
	number  int
	state   netcode.State
	scene   string
	script  scene.Bot // nil in an unknown scene
}

func (p *botPlayer) steer(frame scene.Frame) {
	p.state = frame.State
	if manifest, _ := frame.Setup.(scene.Manifest); manifest.Name != p.scene {
		p.scene, p.script = manifest.Name, nil
		for _, s := range p.options.Scenes {
			if s.Name == p.scene && s.NewBot != nil {
				p.script = s.NewBot(newRand(p.options.Seed, uint64(p.number)))
			}
		}
	}
	if p.script != nil && frame.State == netcode.Playing {
		p.client.SetInput(p.script(frame))
	}
}
