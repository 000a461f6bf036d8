package main

import (
	"fmt"
	"math"

	"example.com/hindsight/netcode"
)

type (
	// Rope is the one entity. Player 1 pulls it below zero, and player 2 above.
	Rope struct{ X float64 }
	// Hands is a player's input.
	Hands struct{ Pull bool }

	// Field is a match's settings, and the set-up that its players are sent.
	Field struct{ Length float64 }
	// Notice is an event for the players to read.
	Notice struct{ Text string }
)

var tug = netcode.Game[Rope, Hands]{Name: "tug", Events: []any{Field{}, Notice{}}}

type (
	room   = netcode.Room[Rope, Hands]
	player = netcode.Player[Hands]
)

// Result is what is saved of a match that has begun.
type Result struct {
	Room    string   `json:"room"`
	Players []string `json:"players"`
	Winner  string   `json:"winner,omitempty"` // none if the match was cut short
}

// rules runs one match: it begins when two have joined, and the first to pull the rope
// over the field wins.
func (h *host) rules(room *room) netcode.Rules[Rope, Hands] {
	field := room.Settings().(Field)
	room.SetListing(field)
	room.Reset(field)
	_, rope := room.Spawn(Rope{})

	var result *Result // nil until the match begins
	win := func(p *player) {
		result.Winner = accountOf(p)
		room.End(fmt.Sprint(p.Name(), " has won"))
	}
	return netcode.Rules[Rope, Hands]{
		Join: func(p *player) {
			// A ban can come between admission and this tick.
			if h.isBanned(accountOf(p)) {
				room.Kick(p, errBanned.Error())
			} else if players := room.Players(); len(players) == 2 {
				room.SetLocked(true)
				result = &Result{Room: room.Name(), Players: []string{accountOf(players[0]), accountOf(players[1])}}
			}
		},
		Leave: func(*player) {
			if others := room.Players(); result != nil && len(others) > 0 {
				win(others[0])
			}
		},
		Tick: func() {
			for _, p := range room.Players() {
				side := float64(2*p.ID() - 3)
				if result != nil && p.Input().Pull {
					rope.X += side
				}
				if math.Abs(rope.X) >= field.Length && rope.X*side > 0 {
					win(p)
				}
			}
		},
		Drain: func() {
			if result == nil {
				room.End("the host is restarting; open a new match in a minute")
			}
			room.Publish(Notice{"the host restarts after this match"})
		},
		Close: func() {
			if result != nil {
				h.save(*result)
			}
		},
	}
}
