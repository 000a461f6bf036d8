//go:build !server

package game

import (
	"slices"
	"strings"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// Limits on what a host or a recording may have the window draw. An honest host
// stays well within them. Wrapping one long word takes time that grows with the
// square of its length, and every row and wall costs time in each frame.
const (
	maxTextBytes  = 4 * scene.MaxSay // a line of chat
	maxLabelBytes = 128              // a name, a title or a hint
	maxListed     = 16               // scenes, or hints
	maxRows       = 1024             // players, walls, or lines of chat
	// minWorld, in px, bounds how far shapes are magnified.
	minWorld = 100
)

// sanitize cuts the frame's manifest and events down to those limits.
func sanitize(frame *scene.Frame) {
	if m, ok := frame.Setup.(scene.Manifest); ok {
		m.Width, m.Height = max(m.Width, minWorld), max(m.Height, minWorld)
		m.Title, m.Walls = cut(m.Title, maxLabelBytes), m.Walls[:min(len(m.Walls), maxRows)]
		m.Hints = each(m.Hints, maxListed, func(h *scene.Hint) {
			h.Keys, h.Action = cut(h.Keys, maxLabelBytes), cut(h.Action, maxLabelBytes)
		})
		m.Button = cut(m.Button, maxLabelBytes)
		if m.Contest != nil {
			c := *m.Contest
			c.HowToWin, c.Unit = cut(c.HowToWin, maxTextBytes), cut(c.Unit, maxLabelBytes)
			c.Teams = each(c.Teams, 2, func(name *string) { *name = cut(*name, maxLabelBytes) })
			c.Lengths, c.Limits = c.Lengths[:min(len(c.Lengths), maxListed)], c.Limits[:min(len(c.Limits), maxListed)]
			m.Contest = &c
		}
		frame.Setup = m
	}
	frame.Events = each(frame.Events, len(frame.Events), func(e *netcode.Event) { e.Value = sanitizeEvent(e.Value) })
}

func sanitizeEvent(event any) any {
	switch e := event.(type) {
	case scene.Line:
		sanitizeLine(&e)
		return e
	case scene.Recap:
		e.Lines = each(e.Lines, maxRows, func(l *scene.RecapLine) { sanitizeLine(&l.Line) })
		return e
	case scene.Board:
		e.Goal.Scorer, e.Goal.Assist = cut(e.Goal.Scorer, maxLabelBytes), cut(e.Goal.Assist, maxLabelBytes)
		return e
	case scene.Moderation:
		e.Bans = each(e.Bans, maxRows, func(b *scene.Ban) { b.Name = cut(b.Name, maxLabelBytes) })
		return e
	case scene.Roster:
		e.Room = cut(e.Room, maxLabelBytes)
		e.Members = each(e.Members, maxRows, func(m *scene.Member) { m.Name = cut(m.Name, maxLabelBytes) })
		e.Spectators = each(e.Spectators, maxRows, func(m *scene.Member) { m.Name = cut(m.Name, maxLabelBytes) })
		e.Scenes = each(e.Scenes, maxListed, func(title *string) { *title = cut(*title, maxLabelBytes) })
		return e
	}
	return event
}

func sanitizeLine(line *scene.Line) {
	line.Name, line.Text = cut(line.Name, maxLabelBytes), cut(line.Text, maxTextBytes)
}

// each returns a copy of up to limit items, with change applied to each. The
// originals belong to the client.
func each[T any](items []T, limit int, change func(*T)) []T {
	items = slices.Clone(items[:min(len(items), limit)])
	for i := range items {
		change(&items[i])
	}
	return items
}

// cut returns up to limit bytes of text, in whole characters.
func cut(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
