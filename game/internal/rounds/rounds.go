// Package rounds is the folder of the recordings that a player has saved.
package rounds

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

const (
	suffix = ".rec"
	// stamp begins a file's name, so that names sort by time.
	stamp = "2006-01-02 15.04.05"
)

// Round is one saved recording.
type Round struct{ Path, Title string }

// Save writes the last stretch of a tape to a new file in folder, and returns its path.
func Save(folder, title string, now time.Time, tape *netcode.Tape, last time.Duration) (string, error) {
	// The title is the host's word, and must not lead out of the folder.
	words := strings.FieldsFunc(netcode.CleanText(title, 40), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	path := filepath.Join(folder, strings.Join(append([]string{now.Format(stamp)}, words...), " ")+suffix)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", fmt.Errorf("cannot save the round: %w", err)
	}
	file, err := session.CreateRecording(path)
	if err != nil {
		return "", err
	}
	if err := errors.Join(tape.Save(file, last), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

// List returns the recordings in folder, latest first.
func List(folder string) (all []Round) {
	entries, _ := os.ReadDir(folder) // there is none before the first is saved
	for _, entry := range slices.Backward(entries) {
		if title, ok := strings.CutSuffix(entry.Name(), suffix); ok && !entry.IsDir() {
			all = append(all, Round{filepath.Join(folder, entry.Name()), title})
		}
	}
	return all
}
