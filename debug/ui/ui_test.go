package ui

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func press(x, y float64) Pointer { return Pointer{x, y, true, true} }
func drag(x, y float64) Pointer  { return Pointer{X: x, Y: y, Down: true} }

func TestButtonFiresOncePerPress(t *testing.T) {
	var c Context
	for i, step := range []struct {
		pointer Pointer
		want    bool
	}{
		{Pointer{X: 50, Y: 30}, false},
		{press(50, 30), true},
		{drag(50, 30), false},
		{Pointer{X: 50, Y: 30}, false},
		{press(15, 15), false}, // in the box if the scale were ignored
		{drag(50, 30), false},
		{Pointer{X: 50, Y: 30, Pressed: true}, true}, // a click shorter than a tick
	} {
		c.Begin(2, step.pointer)
		if got := c.Button(Rect{10, 10, 40, 20}, "Go"); got != step.want {
			t.Errorf("step %d: pressed = %v, want %v", i, got, step.want)
		}
	}
}

func TestSliderKeepsItsDragOutsideItsBox(t *testing.T) {
	var c Context
	share, on := 0.0, false
	for i, step := range []struct {
		pointer Pointer
		want    float64
	}{
		{press(55, 10), 0.5},
		{drag(30, 50), 0.25},
		{drag(900, 50), 1},
		{Pointer{X: 5, Y: 10}, 1},
	} {
		c.Begin(1, step.pointer)
		c.Slider(Rect{0, 0, 110, 20}, &share)
		c.Checkbox(Rect{0, 40, 110, 20}, "Passed over", &on)
		if share != step.want || on {
			t.Errorf("step %d: share = %v and checkbox = %v, want %v and false", i, share, on, step.want)
		}
	}
}

func TestChoiceFillsItsBoxWithItsSegmentsInOrder(t *testing.T) {
	var c Context
	var seen []int
	for x := 0.5; x < 200; x++ {
		chosen := -1
		c.Begin(1, press(x, 10))
		if c.Choice(Rect{0, 0, 200, 20}, []string{"A", "A long one", "Last"}, &chosen) {
			seen = append(seen, chosen)
		}
	}
	if len(seen) != 196 || !slices.Equal(slices.Compact(seen), []int{0, 1, 2}) {
		t.Errorf("presses from left to right chose %v", seen)
	}
}

func TestFittedAndWrappedTextStaysWithinItsWidth(t *testing.T) {
	const sentence = "Züge fahren spät, and 3 of 60 snapshots never came at all"
	var c Context
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		c.Begin(1+float64(random.IntN(4))/2, Pointer{})
		width := 70 + 300*random.Float64()
		lines := c.Wrap(sentence, width, Style{})
		if got := strings.Join(lines, " "); got != sentence {
			t.Fatalf("wrapping gave %q", lines)
		}
		fitted := c.Fit(sentence, width, Style{})
		if start, cut := strings.CutSuffix(fitted, "…"); cut != (start != sentence) || !strings.HasPrefix(sentence, start) {
			t.Fatalf("fitting gave %q", fitted)
		}
		for _, line := range append(lines, fitted) {
			if got := c.Measure(line, Style{}); got > width+1 {
				t.Fatalf("%q is %v wide, in a width of %v", line, got, width)
			}
		}
	}
}

func TestWrapBreaksAWordThatIsWiderThanALine(t *testing.T) {
	var c Context
	c.Begin(1, Pointer{})
	word := strings.Repeat("größe\xff", 6)
	for _, width := range []float64{-1, 0, 20, 90} {
		lines := c.Wrap(word, width, Style{})
		if strings.Join(lines, "") != word {
			t.Errorf("width %v: %q", width, lines)
		}
		for _, line := range lines {
			if len([]rune(line)) > 1 && c.Measure(line, Style{}) > width {
				t.Errorf("width %v: %q is too wide", width, line)
			}
		}
	}
}

func TestShapedLinesAreBoundedButThoseInUseStay(t *testing.T) {
	var c Context
	c.Begin(1, Pointer{})
	kept := c.shape("kept", Style{})
	for i := range 5 * maxRuns {
		c.Measure(strconv.Itoa(i), Style{})
		if c.shape("kept", Style{}) != kept {
			t.Fatalf("shaped again after %d other lines", i)
		}
	}
	if n := len(c.text.new) + len(c.text.older); n > 2*maxRuns {
		t.Errorf("%d lines are remembered", n)
	}
}

func TestFullAtlasStartsAfreshWithTheNextPicture(t *testing.T) {
	var c Context
	c.Begin(1, Pointer{})
	for i := range 5 {
		c.Mark(Disc, 0, 0, float64(lastSide/4-10-i), Ink)
	}
	if len(c.vertices) == 5*4 {
		t.Fatal("five marks fitted, each of a quarter of the atlas")
	}
	c.Begin(1, Pointer{})
	c.Mark(Disc, 0, 0, lastSide/4-14, Ink)
	if len(c.vertices) != 4 {
		t.Error("the mark that did not fit is still missing")
	}
}
