package netcode

import (
	"time"

	"example.com/hindsight/netcode/internal/wire"
)

// pathLength is how many steps of an avatar are kept: as far as [Room.Seen] reaches back at
// any tick rate.
const pathLength = wire.MaxTickRate / 2

// mover runs [Game.Move] on one player's avatar, and remembers what that player's client has
// therefore predicted.
type mover[E, I any] struct {
	game   *contract[E, I]
	avatar *E // to which the rest applies

	// By field: Move changed it in its last call; in any call.
	justMoved, predicted []bool

	// The last steps, in a ring by number: the avatar's row after each, and the render time
	// on the player's screen when its input was given.
	rows  []int32
	times [pathLength]time.Duration
	steps int

	exact, rounded E // the avatar before a step
}

func (m *mover[E, I]) row(step int) []int32 {
	width := len(m.predicted)
	return m.rows[step%pathLength*width:][:width]
}

// step moves avatar by one input, which was given at renderTime.
//
// The client starts each step from rounded values, so Move must see those here too. A field
// that Move leaves alone then gets its exact value back, so that the rules' small changes to
// it add up as on any entity. Only a fraction that Move itself left is dropped.
func (m *mover[E, I]) step(avatar *E, input I, setup any, renderTime time.Duration) {
	entity := m.game.entity
	if m.rows == nil {
		width := len(entity.Fields)
		m.justMoved, m.predicted, m.rows = make([]bool, width), make([]bool, width), make([]int32, pathLength*width)
	}
	if m.avatar != avatar {
		m.avatar, m.steps = avatar, 0
		clear(m.justMoved)
	}
	row := m.row(m.steps)
	m.exact = *avatar
	entity.Load(row, avatar)
	entity.Store(avatar, row)
	m.rounded = *avatar

	m.game.move(avatar, input, setup)

	for i := range row {
		moved := !entity.SameField(i, avatar, &m.rounded)
		if !moved && !m.justMoved[i] {
			entity.CopyField(i, avatar, &m.exact)
		}
		m.justMoved[i], m.predicted[i] = moved, m.predicted[i] || moved
	}
	entity.Load(row, avatar)
	m.times[m.steps%pathLength] = renderTime
	m.steps++
}

// predict sets the avatar's predicted fields in values, its row at renderTime, to what the
// player's screen had for them. That is the first step given at that time or later, or the
// last step if that input is still to be applied.
func (m *mover[E, I]) predict(values []float64, avatar *E, renderTime time.Duration) {
	if values == nil || avatar != m.avatar || m.steps == 0 {
		return
	}
	step := m.steps - 1
	for step > max(m.steps-pathLength, 0) && m.times[(step-1)%pathLength] >= renderTime {
		step--
	}
	for i, value := range m.row(step) {
		if m.predicted[i] {
			values[i] = float64(value)
		}
	}
}
