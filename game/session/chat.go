package session

import (
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	// A quick typist stays within these.
	sayEvery = time.Second
	sayBurst = 5
	// Replies to refused commands are limited too, or a flood would be echoed.
	refusalEvery = 2 * time.Second
	refusalBurst = 2
	// Beyond these, comings and goings show in the roster alone.
	noticeEvery = 500 * time.Millisecond
	noticeBurst = 16
	// greetAfter gives a bot the time to say that it is one. Bots come in crowds,
	// and are not announced.
	greetAfter = 500 * time.Millisecond
)

func (r *room) say(m *member, text string) {
	switch text = netcode.CleanText(text, scene.MaxSay); {
	case text == "":
	case !r.allow(m.says):
		r.refuse(m, "You are writing too fast, so that was not sent")
	default:
		r.Emit(scene.Line{Player: m.ID(), Name: m.Name(), Text: text})
	}
}

// refuse tells one player why a command did nothing.
func (r *room) refuse(m *member, text string) {
	if r.allow(m.refusals) {
		r.EmitTo(m.Player, scene.Line{Text: text})
	}
}

// announce tells everyone what a player did.
func (r *room) announce(p *scene.Player, what string) {
	if r.allow(r.notices) {
		r.Emit(scene.Line{Player: p.ID(), Text: p.Name() + " " + what})
	}
}

// greet announces the people who have come lately.
func (r *room) greet() {
	for _, m := range r.roster.members {
		if !m.greeted && !m.bot && r.Time()-m.joined >= greetAfter {
			m.greeted = true
			r.announce(m.Player, "joined")
		}
	}
}
