package circle

import "example.com/hindsight/netcode"

// saved is what a new host needs beside the shapes and the match.
type saved struct {
	Discs []savedDisc
	Held  []int
}

type savedDisc struct {
	ID     netcode.ID
	VX, VY float32
}

func (g *game) save() any {
	s := saved{Held: g.held}
	for _, disc := range g.discs {
		s.Discs = append(s.Discs, savedDisc{disc.Data.id, float32(disc.VX), float32(disc.VY)})
	}
	return s
}

// restore reports whether the game goes on from another host, and if so fills the engine.
func (g *game) restore() bool {
	var s saved
	if !g.referee.Restored(&s) {
		return false
	}
	copy(g.held, s.Held)
	for _, disc := range s.Discs {
		g.addDisc(disc.ID, float64(disc.VX), float64(disc.VY))
	}
	for _, seat := range g.room.Players() {
		if avatar := g.room.Get(seat.Avatar()); avatar != nil {
			g.players = append(g.players, &player{seat: seat, avatar: avatar, dash: avatar.Dash})
			if !g.referee.Evening.Guest(seat.ID()).Away {
				g.back(seat)
			}
		}
	}
	return true
}
