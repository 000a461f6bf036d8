// Package webtest holds the checks of the browser's client. Go tests write vectors
// with [Check], and Node's tests hold the JavaScript to them. docs/protocol.md
// describes the files.
package webtest

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"math"
	"os"
	"slices"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the vectors in assets/webtest/vectors")

// tolerance covers Round, and processors that fuse a multiplication with an addition.
const tolerance = 1e-3

// Round shortens a float for a vector.
func Round(value float64) float64 { return math.Round(value*1e4) / 1e4 }

// Check fails the test unless the file holds the rows, one JSON value a line. With
// -update it writes them there instead.
func Check(t *testing.T, path string, rows []any) {
	t.Helper()
	var made bytes.Buffer
	encoder := json.NewEncoder(&made)
	encoder.SetEscapeHTML(false)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			t.Fatal(err)
		}
	}
	if *update {
		if err := os.WriteFile(path, made.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	kept, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const advice = "if the change is meant, run this test with -update and make the JavaScript follow"
	got, want := slices.Collect(bytes.Lines(made.Bytes())), slices.Collect(bytes.Lines(kept))
	for i := range min(len(got), len(want)) {
		var a, b any
		if json.Unmarshal(got[i], &a) != nil || json.Unmarshal(want[i], &b) != nil || !alike(a, b) {
			t.Fatalf("%s:%d is stale; %s\nkept: %smade: %s", path, i+1, advice, want[i], got[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s has %d lines, and %d were made; %s", path, len(want), len(got), advice)
	}
}

func alike(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && math.Abs(a-b) <= tolerance
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, alike)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, alike)
	default:
		return a == b
	}
}
