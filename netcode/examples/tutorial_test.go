package examples_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// unindented returns a file's text with each line trimmed, since excerpts start at the margin.
func unindented(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`(?m)^[ \t]+|\r$`).ReplaceAllString(string(text), "")
}

func TestTutorialQuotesTheExamplesAsTheyAre(t *testing.T) {
	var source string
	for _, name := range []string{"main.go", "rules.go", "window.go", "rules_test.go", "web/index.html", "web/js.html"} {
		source += unindented(t, "pong/"+name)
	}
	for _, name := range []string{"tug/main.go", "tug/host.go", "tug/rules.go", "arena/game.go", "arena/step.go",
		"dig/main.go", "dig/rules.go", "dig/step.go", "dig/window.go", "../example_rooms_test.go", "../example_state_test.go"} {
		source += unindented(t, name)
	}
	fenced := regexp.MustCompile("(?s)```(?:go|js)(\n.*?)```")
	var pages string
	for _, name := range []string{"building-a-game", "entities", "rooms", "prediction", "worlds"} {
		pages += unindented(t, "../../docs/"+name+".md")
	}
	excerpts := fenced.FindAllStringSubmatch(pages, -1)
	if len(excerpts) == 0 {
		t.Fatal("the tutorial quotes no code")
	}
	for _, excerpt := range excerpts {
		if !strings.Contains(source, excerpt[1]) {
			t.Errorf("this excerpt is in none of the examples:%s", excerpt[1])
		}
	}
}
