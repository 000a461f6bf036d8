package main

import (
	"errors"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

type player = nettest.Player[Thing, Keys]

// match seats two players, each on a link with a 100 ms round trip and 5% loss.
func match(t *testing.T) (network *nettest.Network[Thing, Keys], left, right *player) {
	network = nettest.New(t, pong, rules, nettest.Options{Server: netcode.ServerOptions{MaxPlayers: 2}})
	var options netcode.ClientOptions
	options.Link = netcode.Link{Lag: 50 * time.Millisecond, Loss: 0.05}
	left = network.Join(options)
	network.Run(time.Second) // or a lost packet could swap the seats
	right = network.Join(options)
	network.Run(time.Second)
	return network, left, right
}

func TestAMissScoresForTheOtherSide(t *testing.T) {
	network, left, right := match(t)
	right.Input = Keys{Up: true}
	network.Run(2 * time.Second)
	if score := left.Events[len(left.Events)-1]; score != (Score{Left: 1}) {
		t.Errorf("the score is %+v, want 1 to 0", score)
	}
}

func TestThePaddleMovesBeforeTheServerHears(t *testing.T) {
	network, left, right := match(t)
	left.Input = Keys{Down: true}
	network.Run(49 * time.Millisecond)
	if y := left.Last.Get(left.Last.Own).Y; y <= height/2 {
		t.Errorf("its player still sees the paddle at %v", y)
	}
	if y := right.Last.Get(left.Last.Own).Y; y != height/2 {
		t.Errorf("the other player already sees the paddle at %v", y)
	}
	network.Run(2 * time.Second)
	if y := right.Last.Get(left.Last.Own).Y; y != height-paddleHeight/2 {
		t.Errorf("the other player sees the paddle end at %v, want the bottom edge", y)
	}
}

func TestBothPaddlesReturnTheBall(t *testing.T) {
	network, left, right := match(t)
	var least, most float64 = width, 0
	for _, p := range []*player{left, right} {
		p.OnFrame = func(frame netcode.Frame[Thing]) {
			ball, paddle := frame.Entities[0].State, frame.Get(frame.Own)
			p.Input = Keys{Up: ball.Y < paddle.Y-10, Down: ball.Y > paddle.Y+10}
			least, most = min(least, ball.X), max(most, ball.X)
		}
	}
	network.Run(5 * time.Second)
	if least < 30 || least > 70 || most < width-70 || most > width-30 {
		t.Errorf("the ball went from %v to %v, want it to turn at both paddles", least, most)
	}
}

func TestAThirdPlayerIsRefused(t *testing.T) {
	network, _, _ := match(t)
	third := network.Join(netcode.ClientOptions{})
	network.Run(time.Second)
	if !errors.Is(third.Err(), netcode.ErrFull) {
		t.Errorf("got %v, want ErrFull", third.Err())
	}
}

func TestTheBallWaitsForAPlayerWhoIsAway(t *testing.T) {
	network, left, right := match(t)
	right.Freeze(20 * time.Second)
	network.Run(7 * time.Second)
	before := left.Last.Entities[0]
	network.Run(500 * time.Millisecond)
	if after := left.Last.Entities[0]; after != before {
		t.Errorf("the ball went on from %v to %v", before, after)
	}
}
