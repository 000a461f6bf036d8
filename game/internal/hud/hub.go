package hud

import "example.com/hindsight/game/internal/session"

// Registration is how the host stands with its hub. The zero value says that it has none.
type Registration struct {
	Invitation session.Invitation // once it has first registered
	Problem    string             // while it is not registered
}

// Registered shows the latest state of the registration.
func (h *HUD) Registered(state Registration) {
	if state.Invitation != h.invitation.registration.Invitation {
		h.invitation.shown = 0
	}
	if h.invitation.registration = state; state.Problem != "" {
		h.Toast("Not registered at the hub. " + state.Problem)
	} else {
		h.Toast("Friends can join through the hub. Invite has the link.")
	}
}

// reach says whether the hub's invitation works, and whether that deserves a warning.
func (r Registration) reach() (words string, warn bool) {
	if r.Problem != "" {
		return "This will work again when the hub is back. " + r.Problem, true
	}
	if r.Invitation.Local {
		return "The hub has a local address, so this works only for those who can reach it.", true
	}
	return "This works from any home. The code can be read aloud.", false
}
