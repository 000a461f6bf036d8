package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runWith runs the program for a moment, and returns its status and its log.
func runWith(t *testing.T, password string, args ...string) (int, string) {
	var log strings.Builder
	p := program("-host -headless -listen 127.0.0.1:0 -scene bounce -duration 1ms")
	p.Args, p.Getenv = append(p.Args, args...), func(string) string { return password }
	p.Stdout, p.Stderr = io.Discard, &log
	return Run(t.Context(), p), log.String()
}

func TestAPasswordThatNobodyCanTypeIsNamedAtStart(t *testing.T) {
	for password, want := range map[string]string{
		"sesame\r": "CRLF", "sesame\r\n": "CRLF", "\ufeffsesame": "byte order mark", "sesame\n": "newline", "sesame" + " ": "white space",
	} {
		if status, log := runWith(t, password); status != exitDone || !strings.Contains(log, want) || strings.Contains(log, "sesame") {
			t.Errorf("%q: status %d, and the log is %s", password, status, log)
		}
	}
	if _, log := runWith(t, "open sesame"); strings.Contains(log, "WARN") {
		t.Errorf("a clean password gave %s", log)
	}
}

func TestATraceNeverOverwritesAnotherKindOfFile(t *testing.T) {
	const notes = "milk, eggs"
	path := filepath.Join(t.TempDir(), "match")
	if err := os.WriteFile(path, []byte(notes), 0o600); err != nil {
		t.Fatal(err)
	}
	status, log := runWith(t, "", "-trace", path)
	if after, _ := os.ReadFile(path); status != exitFailed || !strings.Contains(log, "no trace") || string(after) != notes {
		t.Errorf("status %d, the log %s, and the file %q", status, log, after)
	}
}
