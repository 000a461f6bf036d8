package main

import (
	"math"

	"example.com/hindsight/netcode"
)

// Lengths are in pixels of the court, and speeds in pixels a tick.
const (
	width, height           = 960, 540
	thickness, paddleHeight = 14, 90 // the ball is a square of that thickness
	paddleSpeed             = 7
	serveSpeed, topSpeed    = 5, thickness // any faster, and the ball could skip a paddle
)

type (
	Thing struct{ X, Y, Height float64 } // a paddle or the ball; X and Y are its centre
	Keys  struct{ Up, Down bool }        // what a player holds down
	Score struct{ Left, Right int }      // an event
)

var pong = netcode.Game[Thing, Keys]{Name: "pong", Events: []any{Score{}}, Move: move}

func move(paddle *Thing, keys Keys, _ any) {
	if keys.Up {
		paddle.Y = max(paddle.Y-paddleSpeed, paddleHeight/2)
	}
	if keys.Down {
		paddle.Y = min(paddle.Y+paddleSpeed, height-paddleHeight/2)
	}
}

func rules(room *netcode.Room[Thing, Keys]) netcode.Rules[Thing, Keys] {
	var score Score
	ballID, ball := room.Spawn(Thing{X: width / 2, Y: height / 2, Height: thickness})
	vx, vy := float64(serveSpeed), 0.0 // only the server needs to know
	serve := func() {
		ball.X, ball.Y, vx, vy = width/2, height/2, math.Copysign(serveSpeed, vx), 1
		room.Teleport(ballID)
		room.Publish(score)
	}
	return netcode.Rules[Thing, Keys]{
		Join: func(p *netcode.Player[Keys]) {
			x := [2]float64{40, width - 40}[p.ID()-1]
			id, _ := room.Spawn(Thing{X: x, Y: height / 2, Height: paddleHeight})
			p.SetAvatar(id)
			score = Score{}
			serve()
		},
		Tick: func() {
			players := room.Players()
			if len(players) < 2 || players[0].Away() || players[1].Away() {
				return
			}
			ball.X, ball.Y = ball.X+vx, ball.Y+vy
			if ball.Y < thickness/2 || ball.Y > height-thickness/2 {
				vy = math.Copysign(vy, height/2-ball.Y)
			}
			for _, p := range players {
				paddle := room.Get(p.Avatar())
				dx, dy := ball.X-paddle.X, ball.Y-paddle.Y
				outward := vx*(paddle.X-width/2) > 0
				if outward && math.Abs(dx) < thickness && math.Abs(dy) < (paddleHeight+thickness)/2 {
					vx, vy = -math.Copysign(min(math.Abs(vx)+0.5, topSpeed), vx), dy/8
				}
			}
			if ball.X > width {
				score.Left++
				serve()
			} else if ball.X < 0 {
				score.Right++
				serve()
			}
		},
	}
}
