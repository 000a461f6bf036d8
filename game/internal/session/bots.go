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
	// Client is for each of them, but for Record. With no Name they are numbered.
	Client netcode.ClientOptions
	// Plain has them join as a player does, without the join data that marks a bot. That data
	// seals a connection, which adds 24 bytes to each packet.
	Plain bool
	// Logger hears why bots had to leave. Nil means [slog.Default].
	Logger *slog.Logger
}

// Bots is a group of scripted players, each a whole client. It is safe for
// concurrent use.
type Bots struct {
	options BotOptions
	join    func(netcode.ClientOptions) (*scene.Client, error)
	waiting atomic.Int64 // to join
	left    atomic.Int64 // waiting or playing

	started sync.Once
	running sync.WaitGroup
	closing context.Context
	stop    context.CancelFunc

	// Owned by run.
	players    []*botPlayer
	made       int
	lastReason string // the last reason for leaving that was logged
	plain      bool   // as BotOptions.Plain, or because the host takes no join data
}

// NewBots returns an empty group whose bots will join a host, each on its own socket.
func NewBots(address string, options BotOptions) *Bots {
	return newBots(options, func(o netcode.ClientOptions) (*scene.Client, error) { return Join(address, o) })
}

func newBots(options BotOptions, join func(netcode.ClientOptions) (*scene.Client, error)) *Bots {
	options.Client.Record = nil
	options.Logger = cmp.Or(options.Logger, slog.Default())
	b := &Bots{options: options, join: join, plain: options.Plain}
	b.closing, b.stop = context.WithCancel(context.Background())
	return b
}

// Add has n more bots join, at most 120 a second. It does not wait.
func (b *Bots) Add(n int) {
	if n > 0 {
		b.left.Add(int64(n))
		b.waiting.Add(int64(n))
		b.started.Do(func() { b.running.Go(b.run) })
	}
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
		var ended []*botPlayer
		b.players = slices.DeleteFunc(b.players, func(p *botPlayer) bool {
			if p.state == netcode.Ended {
				ended = append(ended, p)
			}
			return p.state == netcode.Ended
		})
		for _, p := range ended {
			b.retryOrRemove(p)
		}
		due = <-ticker.C
	}
	for _, p := range b.players {
		b.running.Go(func() { _ = p.client.Close() })
	}
}

func (b *Bots) admitSome() {
	most := int64(botsPerStep)
	if b.Len() <= fewBots {
		most = 1 // so that they sit in the order of their names
	}
	for range min(b.waiting.Load(), most) {
		b.waiting.Add(-1)
		b.made++
		b.admit(b.made)
	}
}

func (b *Bots) admit(number int) {
	options := b.options.clientFor(number)
	declared := !b.plain && options.JoinData == ""
	if declared {
		options.JoinData = botJoinData
	}
	client, err := b.join(options)
	if err != nil {
		b.remove(err)
		return
	}
	b.players = append(b.players, newBotPlayer(client, b.options, number, declared))
}

// retryOrRemove deals with a bot whose client has ended. A host of release 1 cannot take
// join data, so there the bot tries again without.
func (b *Bots) retryOrRemove(p *botPlayer) {
	reason := p.client.Err()
	_ = p.client.Close() // a bot records nothing, so this cannot fail
	if p.declared && errors.Is(reason, netcode.ErrVersion) {
		b.plain = true
		b.admit(p.number)
		return
	}
	b.remove(reason)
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
	// declared says that its join data marks it as a bot. If not, a command must.
	declared bool
}

func newBotPlayer(client *scene.Client, options BotOptions, number int, declared bool) *botPlayer {
	if !declared {
		_ = client.Send(scene.Scripted{}) // fails only if the client has ended, which its frames tell
	}
	return &botPlayer{client: client, options: options, number: number, declared: declared}
}

func (p *botPlayer) steer(frame scene.Frame) {
	if !p.declared && p.state == netcode.Reconnecting && frame.State == netcode.Playing {
		_ = p.client.Send(scene.Scripted{}) // the seat may be a new one
	}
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
