//go:build !server

package game

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func TestNoTextFromAHostReachesTheWindowUncut(t *testing.T) {
	long := "x" + strings.Repeat("é", 30_000)
	manifest := scene.Manifest{Title: long, Width: -1, Hints: slices.Repeat([]scene.Hint{{Keys: long, Action: long}}, 99)}
	frame := scene.Frame{Setup: manifest, Events: []netcode.Event{
		{Value: scene.Line{Name: long, Text: long}},
		{Value: scene.Recap{Lines: []scene.RecapLine{{Line: scene.Line{Name: long, Text: long}}}}},
		{Value: scene.Roster{Room: long, Scenes: []string{long}, Members: []scene.Member{{Name: long}}}},
	}}
	sanitize(&frame)
	text, err := json.Marshal([]any{frame.Setup, frame.Events, sentence(errors.New(long))})
	if err != nil || len(text) > 10_000 || strings.Contains(string(text), `\ufffd`) || !utf8.Valid(text) {
		t.Errorf("%d bytes are left: %v", len(text), err)
	}
	if frame.Setup.(scene.Manifest).Width != minWorld || manifest.Hints[0].Keys != long {
		t.Error("the world has no size, or the client's own manifest was changed")
	}
}

func TestTheLongestHonestLineIsLeftAlone(t *testing.T) {
	line := scene.Line{Name: strings.Repeat("😀", netcode.MaxNameLength), Text: strings.Repeat("😀", scene.MaxSay)}
	if got := sanitizeEvent(line); got != any(line) {
		t.Errorf("got %+v", got)
	}
}
