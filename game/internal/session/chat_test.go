package session

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func TestChatAroundAnOutageShowsOnce(t *testing.T) {
	tb := newTable(t, roomConfig{})
	ann := tb.seat("Ann")
	tb.send(ann, scene.Say{Text: "before Bob came"})
	bob := tb.seat("Bob")
	tb.send(bob, scene.Say{Text: "hello", Ref: 7})

	check(t, bob.Tune(netcode.Settings{Link: netcode.Link{Loss: 1}}))
	tb.send(ann, scene.Say{Text: "are you there?"})
	tb.send(bob, scene.Say{Text: "hello", Ref: 8})
	tb.Run(6 * time.Second)
	check(t, bob.Tune(netcode.Settings{}))
	tb.Run(6 * time.Second)

	if last := bob.Log[len(bob.Log)-1]; last.Ref != 8 {
		t.Errorf("the last line is %+v", last)
	}
	want(t, bob.said(), "Bob joined", "Bob: hello", "Ann: are you there?", "Bob lost the connection", "Bob is back", "Bob: hello")
}

func TestTheLongestRecapFitsInAnEvent(t *testing.T) {
	const maxEvent = 256 << 10 // see netcode.Game
	var log chatLog
	for range 2 * maxLog {
		// JSON takes six bytes for "<", and no more for any character that is left in clean text.
		line := scene.Line{Player: 65535, Name: strings.Repeat("<", netcode.MaxNameLength), Text: strings.Repeat("<", scene.MaxSay), Ref: -1 << 31}
		log.add(line, 1000*time.Hour)
	}
	recap := log.since(0)
	encoded, err := json.Marshal(recap)
	check(t, err)
	if len(recap.Lines) != maxLog || len(encoded) > maxEvent {
		t.Errorf("%d lines take %d bytes", len(recap.Lines), len(encoded))
	}
}
