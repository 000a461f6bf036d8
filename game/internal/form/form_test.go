package form

import (
	"image"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hajimehoshi/ebiten/v2/exp/textinput"

	"example.com/hindsight/debug/ui"
)

var box = ui.Rect{X: 200, Y: 100, W: 300, H: 30}

func TestTheSecondHalfOfADoubleClickPressesNothingOnANewScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f Form
		click := func() bool {
			f.Begin(1, ui.Pointer{X: 210, Y: 110, Down: true, Pressed: true})
			return f.Action("cancel", box, "Cancel", false)
		}
		f.Debounce()
		if time.Sleep(200 * time.Millisecond); click() {
			t.Error("a click after 200 ms counted")
		}
		if time.Sleep(time.Second); !click() {
			t.Error("a later click did not count")
		}
	})
}

func TestTheFirstCompositionOpensAtTheCaret(t *testing.T) {
	f, field := Form{Focus: "name"}, Field{Limit: 9}
	var at image.Rectangle
	field.ime.OnCommit = func(*textinput.Commit) {} // keeps edit from starting a real session
	field.ime.OnNewSession = func() *textinput.SessionOptions {
		at = field.caret
		return nil
	}
	f.Begin(2, ui.Pointer{})
	if f.Input("name", box, &field); at.Empty() || !box.Contains(float64(at.Min.X)/2, float64(at.Min.Y)/2) {
		t.Errorf("the input method was sent to %v", at)
	}
}
