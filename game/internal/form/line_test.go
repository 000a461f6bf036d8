package form

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestBackspaceTakesAWholeCharacter(t *testing.T) {
	var l line
	l.insert("世e\u0301👩\u200d🚀", 20)
	for _, want := range []string{"世e\u0301", "世", "", ""} {
		left, _ := l.beside()
		if l.erase(left); l.String() != want {
			t.Fatalf("got %q, want %q", l.String(), want)
		}
	}
}

func TestTypingGoesAtTheCaretAndReplacesASelection(t *testing.T) {
	var l line
	l.insert("host:77", 9)
	l.moveTo(4)
	if l.insert("\r\n\x1b123", 9); l.String() != "host 1:77" {
		t.Errorf("got %q", l.String())
	}
	l.selected = true
	if l.insert("x", 9); l.String() != "x" {
		t.Errorf("got %q", l.String())
	}
}

func TestAnyEditsLeaveCleanTextWithinTheLimit(t *testing.T) {
	const limit = 12
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "\u0301", "世界", "🇯", "\u200d", "\x00", "\xff", "\n", "a long paste"}
	var l line
	for range 5000 {
		left, right := l.beside()
		side := []int{left, right}[random.IntN(2)]
		switch random.IntN(4) {
		case 0:
			l.insert(pieces[random.IntN(len(pieces))], limit)
		case 1:
			l.erase(side)
		case 2:
			was := l.String()
			if l.moveTo(side); l.String() != was {
				t.Fatalf("moving the caret made %q of %q", l.String(), was)
			}
		default:
			l.selected = random.IntN(10) == 0
		}
		if text := []rune(l.String()); len(text) > limit || slices.ContainsFunc(text, unicode.IsControl) || slices.Contains(text, utf8.RuneError) {
			t.Fatalf("got %q", l.String())
		}
	}
}

func TestFocusWrapsAndSurvivesItsControl(t *testing.T) {
	order := []string{"a", "b", "c"}
	if got := next(order, "a", -1) + next(order, "c", 1) + next(order, "gone", 1); got != "caa" {
		t.Errorf("got %s", got)
	}
}
