// Package prefs keeps the player's settings file. The file never holds a password,
// and nothing here destroys a file that it cannot understand.
package prefs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/hindsight/game/internal/files"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

const (
	version   = 1
	maxRecent = 4        // as many as the menu has room for
	maxSize   = 64 << 10 // bytes; a real file has a few hundred
)

// Settings is what the game remembers. The zero value is the defaults.
type Settings struct {
	Name   string   `json:"name"`
	Recent []string `json:"recent,omitempty"` // hosts' addresses, latest first
	Muted  bool     `json:"muted"`
	Hub    string   `json:"hub,omitempty"` // its URL
	// Quieter is how many percent below full the volume is.
	Quieter int `json:"quieter,omitempty"`
	// Keys holds the names of the keys that the player has chosen, by action.
	Keys map[string]string `json:"keys,omitempty"`
}

type contents struct {
	Version int `json:"version"`
	Settings
	unknown map[string]json.RawMessage // keys that a person or a later release added
}

// knownKeys are the keys of contents.
var knownKeys = []string{"version", "name", "recent", "muted", "hub", "quieter", "keys"}

// Visit puts a host first among the recent ones, less any part of a URL that
// could be a secret.
func (s *Settings) Visit(address string) {
	address = session.Public(address)
	recent := []string{address}
	for _, other := range s.Recent {
		if other != address && len(recent) < maxRecent {
			recent = append(recent, other)
		}
	}
	s.Recent = recent
}

// Path returns where the file belongs, in the user's config folder.
func Path() (string, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("settings will not be kept: %w", err)
	}
	return filepath.Join(folder, "hindsight", "settings.json"), nil
}

// Load reads the file at path; a missing one means the defaults. An error is a
// warning for the player, and comes with the defaults. A damaged file is moved
// aside, so that the next save cannot overwrite it.
func Load(path string) (Settings, error) {
	c, err := load(path)
	return c.Settings, err
}

func load(path string) (contents, error) {
	text, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return contents{}, nil
	}
	if err != nil {
		return contents{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	c, err := parse(text)
	if c.Version > version {
		return contents{}, fmt.Errorf("%s is from a newer Hindsight (format %d); it is left as it is, and changes will not be kept", path, c.Version)
	}
	if err != nil {
		return contents{}, setAside(path, err)
	}
	return c, nil
}

// Update applies change to the file as it is now, so that two windows keep each
// other's changes. It writes nothing if [Load] has a warning.
func Update(path string, change func(*Settings)) error {
	c, err := load(path)
	if err != nil {
		return err
	}
	c.Version = version
	change(&c.Settings)
	if err := files.Replace(path, c.format()); err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	return nil
}

// format returns the file's text: the known keys, and then the others.
func (c contents) format() []byte {
	// None of this can fail: the values are strings, or JSON that was parsed.
	object, _ := json.Marshal(c)
	if len(c.unknown) > 0 {
		others, _ := json.Marshal(c.unknown)
		object = slices.Concat(object[:len(object)-1], []byte(","), others[1:])
	}
	var text bytes.Buffer
	_ = json.Indent(&text, object, "", "  ")
	return append(text.Bytes(), '\n')
}

// read returns the file without its byte order mark, and as UTF-8 if that mark
// says UTF-16, as Notepad and PowerShell write.
func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSize+1))
}

// parse returns the version, if it can be read, even with an error.
func parse(text []byte) (contents, error) {
	var c contents
	err := json.Unmarshal(text, &c)
	switch {
	case len(text) > maxSize:
		return c, fmt.Errorf("it is over %d kB", maxSize>>10)
	case !utf8.Valid(text):
		return c, errors.New("it is not UTF-8")
	case err != nil:
		return c, err
	case c.Version < 1:
		return c, errors.New(`it has no "version"`)
	}
	_ = json.Unmarshal(text, &c.unknown) // it has been parsed as an object above
	maps.DeleteFunc(c.unknown, func(key string, _ json.RawMessage) bool {
		return slices.Contains(knownKeys, strings.ToLower(key)) // as encoding/json matches them
	})
	c.Name = netcode.CleanText(c.Name, netcode.MaxNameLength)
	c.Quieter = min(max(c.Quieter, 0), 100)
	listed := c.Recent
	c.Recent = nil
	for _, address := range slices.Backward(listed) {
		if address = strings.TrimSpace(address); address != "" {
			c.Visit(address)
		}
	}
	return c, nil
}

// setAside moves a damaged file to a name that is not in use, and says so.
func setAside(path string, damage error) error {
	aside := path + ".damaged"
	for n := 2; ; n++ {
		if _, err := os.Lstat(aside); err != nil {
			break
		}
		aside = fmt.Sprintf("%s.damaged%d", path, n)
	}
	if err := os.Rename(path, aside); err != nil {
		return fmt.Errorf("the settings file is damaged (%w) and cannot be moved aside: %w", damage, err)
	}
	return fmt.Errorf("the settings file is damaged (%w); the defaults are in use, and it is kept as %s", damage, aside)
}
