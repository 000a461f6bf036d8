package ui

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestADoubleClickStaysWithItsFirstControl(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Context
		button, slider := Rect{0, 0, 50, 20}, Rect{0, 0, 200, 20}
		for i, step := range []struct {
			after time.Duration
			box   Rect
			want  bool
		}{{0, button, true}, {100 * time.Millisecond, button, true}, {100 * time.Millisecond, slider, false}, {time.Second, slider, true}} {
			time.Sleep(step.after)
			if c.Begin(1, Pointer{X: 10, Y: 10, Down: true, Pressed: true}); c.Click(step.box) != step.want {
				t.Errorf("press %d: want %v", i, step.want)
			}
		}
	})
}
