package prefs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}

var fixture = Settings{Name: "Zoë", Recent: []string{"192.0.2.7:7777", "wss://example.com/game/ws"}, Muted: true}

func TestVersion1IsReadHoweverAnEditorSavedIt(t *testing.T) {
	plain := textOf(t, "testdata/version1.json")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"plain":        plain,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":       wide,
	} {
		if got, err := Load(fileWith(t, text)); err != nil || !reflect.DeepEqual(got, fixture) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestVersion1KeepsItsHubAndInvitations(t *testing.T) {
	want := Settings{Name: "Zoë", Hub: "https://hub.example.com", Recent: []string{"https://hub.example.com/7K3M-9QXT-4B2D", "192.0.2.7:7777"}}
	if got, err := Load(fileWith(t, textOf(t, "testdata/version1-hub.json"))); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFirstSaveWritesVersion1AndLeavesNoDraft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "settings.json")
	if err := Update(path, func(s *Settings) { *s = fixture }); err != nil {
		t.Fatal(err)
	}
	if got := textOf(t, path); got != textOf(t, "testdata/version1.json") {
		t.Errorf("wrote %s", got)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestEachDamagedFileIsKeptAside(t *testing.T) {
	path := fileWith(t, "")
	damaged := []string{"", `{"version": 1, "name": "Zo`, `{"name": "Zoe"}`, `{"version": 1, "name": 7}`,
		"{\"version\": 1, \"name\": \"Zo\xeb\"}", `{"version": 1}` + strings.Repeat(" ", maxSize)}
	for _, text := range damaged {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Load(path)
		if err == nil || !reflect.DeepEqual(got, Settings{}) {
			t.Fatalf("%.30q: got %+v, %v", text, got, err)
		}
		if _, aside, _ := strings.Cut(err.Error(), "kept as "); textOf(t, aside) != text {
			t.Errorf("%.30q is not in %s", text, aside)
		}
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != len(damaged) {
		t.Errorf("%d damaged files left %v", len(damaged), files)
	}
}

func TestNewerFileIsLeftAlone(t *testing.T) {
	const newer = `{"name": {"first": "Zoe"}, "version": 2}`
	path := fileWith(t, newer)
	err := Update(path, func(s *Settings) { s.Name = "Al" })
	if err == nil || !strings.Contains(err.Error(), "newer") || textOf(t, path) != newer {
		t.Errorf("got %v, and the file is %s", err, textOf(t, path))
	}
}

func TestUpdateKeepsAnotherWindowsChange(t *testing.T) {
	path := fileWith(t, `{"version": 1, "name": "Al"}`)
	if err := Update(path, func(s *Settings) { s.Muted = true }); err != nil {
		t.Fatal(err)
	}
	if got, _ := Load(path); got.Name != "Al" || !got.Muted {
		t.Errorf("got %+v", got)
	}
}

func TestRecentHostsAreFewDistinctAndHoldNoSecret(t *testing.T) {
	var s Settings
	for n := range 9 {
		s.Visit(fmt.Sprintf("host%d:7777", n))
	}
	s.Visit("host7:7777")
	s.Visit("wss://al:secret@example.com/ws?password=secret#secret")
	want := []string{"wss://example.com/ws", "host7:7777", "host8:7777", "host6:7777"}
	if !reflect.DeepEqual(s.Recent, want) {
		t.Errorf("got %q", s.Recent)
	}
}

func TestUnknownKeysSurviveASave(t *testing.T) {
	path := fileWith(t, `{"volume": {"music": 12345678901234567890}, "version": 1, "Name": "Al"}`)
	if err := Update(path, func(s *Settings) { s.Name = "Bo" }); err != nil {
		t.Fatal(err)
	}
	const want = `{"version":1,"name":"Bo","muted":false,"volume":{"music":12345678901234567890}}`
	if got := strings.Join(strings.Fields(textOf(t, path)), ""); got != want {
		t.Errorf("wrote %s", got)
	}
}

func TestAReadOnlyFileIsLeftAlone(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "settings.json"), `{"version": 1, "name": "Ann"}`
	if err := os.WriteFile(path, []byte(text), 0o400); err != nil {
		t.Fatal(err)
	}
	err := Update(path, func(s *Settings) { s.Name = "Bob" })
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "read-only") || string(after) != text {
		t.Errorf("the error is %v, and the file now holds %s", err, after)
	}
}
