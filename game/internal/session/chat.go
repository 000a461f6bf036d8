package session

import (
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

const (
	// A quick typist stays within these. Clients keep to them too: see game/internal/chat.
	sayEvery = time.Second
	sayBurst = 5
	// Replies to refused commands are limited too, or a flood would be echoed.
	refusalEvery = 2 * time.Second
	refusalBurst = 2
	// Beyond these, comings and goings show in the roster alone.
	noticeEvery = 500 * time.Millisecond
	noticeBurst = 16
)

// chatLog keeps the last lines that went to a whole room, for players who resume.
type chatLog struct {
	Lines []scene.RecapLine
	Count int // of all lines so far
}

func (l *chatLog) add(line scene.Line, at time.Duration) {
	l.Lines = append(l.Lines[max(0, len(l.Lines)+1-maxLog):], scene.RecapLine{Line: line, Time: at.Milliseconds()})
	l.Count++
}

// since returns what it has of the lines that came after the first count.
func (l *chatLog) since(count int) scene.Recap {
	return scene.Recap{Lines: l.Lines[max(0, len(l.Lines)-(l.Count-count)):]}
}

// broadcast puts a line in everyone's log.
func (r *room) broadcast(line scene.Line) {
	r.chat.add(line, r.Time())
	r.Emit(line)
}

// recap sends the log to a player who has missed some of it, or who is back and may have
// lost it in a reload.
func (r *room) recap(p *scene.Player) {
	if m := r.roster.of(p); m != nil {
		r.EmitTo(p, r.chat.since(m.linesBefore))
	}
}

func (r *room) say(m *member, say scene.Say) {
	switch text := netcode.CleanText(say.Text, scene.MaxSay); {
	case text == "":
	case !r.allow(m.says):
		r.refuse(m, "You are writing too fast, so that was not sent")
	default:
		r.broadcast(scene.Line{Player: m.ID(), Name: m.Name(), Text: text, Ref: say.Ref})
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
		r.broadcast(scene.Line{Player: p.ID(), Text: p.Name() + " " + what})
	}
}

// announceOf is announce for a member's coming or going. Bots come in crowds, and are not announced.
func (r *room) announceOf(m *member, what string) {
	if !m.bot {
		r.announce(m.Player, what)
	}
}
