package main

import (
	"math"

	"example.com/hindsight/netcode"
)

// Thing is a tank, a shell or the ball. Distances are in pixels, and times in ticks.
type Thing struct {
	netcode.Origin // of a shell: the tank that fired it
	Kind           Kind
	Team           uint8 // 0 defends the left goal, and 1 the right
	At, Speed      Vector

	// A tank's:
	Name     string `net:"bytes=16"`
	Seat     uint8  // from 0; it decides the team and where the tank starts
	Controls Controls
	Health   int // at 0 it is a wreck
	Ammo     int `net:"owner"`
	Refill   int `net:"owner"` // ticks spent on the next shell

	// Timer counts down a tank's reloading, a wreck's wait, or a shell's flight.
	Timer int
}

// Kind says what a Thing is.
type Kind uint8

// The kinds of Thing.
const (
	Tank Kind = iota
	Shell
	Ball
)

// Controls is a player's input. A tank keeps its last, so that those who predict it see it carry on.
type Controls struct {
	X, Y int8    `net:"min=-1,max=1"` // the way to drive
	Aim  float64 `net:"angle"`
	Fire bool
}

// Events. The first two are effects, which the player who causes them has at once.
type (
	// Shot says that a tank has fired.
	Shot struct{ At Vector }
	// Burst says that a shell has struck something.
	Burst struct {
		At  Vector
		Hit bool // it was a tank
	}
	// Score is published when a match starts, and after each goal.
	Score struct {
		Goals  [2]int // by team
		Scorer uint8  // the team of the last goal, which a newcomer could not tell from Goals
		Won    bool   // the match is over, and the next starts soon
	}
)

var arena = netcode.Game[Thing, Controls]{
	Name: "arena", Events: []any{Shot{}, Burst{}, Score{}}, Step: step, Predict: predict,
}

type (
	world  = netcode.World[Thing, Controls]
	room   = netcode.Room[Thing, Controls]
	player = netcode.Player[Controls]
)

// The field has a goal in the middle of each end.
const (
	width, height = 960, 600
	goalWidth     = 280
	seats         = 6

	tankRadius, ballRadius, shellRadius = 16, 14, 3
)

// Wall is a box that stops everything, sight included.
type Wall struct{ Min, Max Vector }

var walls = [...]Wall{
	{Vector{220, 110}, Vector{244, 220}}, {Vector{220, 380}, Vector{244, 490}},
	{Vector{716, 110}, Vector{740, 220}}, {Vector{716, 380}, Vector{740, 490}},
	{Vector{420, 130}, Vector{540, 154}}, {Vector{420, 446}, Vector{540, 470}},
}

// nearest returns the point of the wall that is nearest to p.
func (w Wall) nearest(p Vector) Vector {
	return Vector{min(max(p.X, w.Min.X), w.Max.X), min(max(p.Y, w.Min.Y), w.Max.Y)}
}

// blocks reports whether the line from a to b passes through the wall.
func (w Wall) blocks(a, b Vector) bool {
	// The shares of the way at which the line is between the wall's sides, for each axis.
	x0, x1 := (w.Min.X-a.X)/(b.X-a.X), (w.Max.X-a.X)/(b.X-a.X)
	y0, y1 := (w.Min.Y-a.Y)/(b.Y-a.Y), (w.Max.Y-a.Y)/(b.Y-a.Y)
	return max(min(x0, x1), min(y0, y1), 0) < min(max(x0, x1), max(y0, y1), 1)
}

// Vector is a place or a velocity.
type Vector struct{ X, Y float64 }

func heading(angle float64) Vector { return Vector{math.Cos(angle), math.Sin(angle)} }

func (v Vector) plus(w Vector) Vector   { return Vector{v.X + w.X, v.Y + w.Y} }
func (v Vector) minus(w Vector) Vector  { return Vector{v.X - w.X, v.Y - w.Y} }
func (v Vector) times(k float64) Vector { return Vector{v.X * k, v.Y * k} }
func (v Vector) dot(w Vector) float64   { return v.X*w.X + v.Y*w.Y }
func (v Vector) length() float64        { return math.Sqrt(v.dot(v)) }
func (v Vector) angle() float64         { return math.Atan2(v.Y, v.X) }

// unit returns v at length 1, or zero for zero.
func (v Vector) unit() Vector { return v.times(1 / max(v.length(), 1e-9)) }
