package session

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/scenes/scene"
)

// Join starts to connect to a host, at an address or invitation as [ParseAddress] returns it.
// It does not wait: see the client's Wait, Done and Err.
func Join(address string, options netcode.ClientOptions) (*scene.Client, error) {
	options.Spectate = options.Spectate || asksToWatch(address)
	options.Extension = hub.Join(options.Extension)
	return netcode.Dial(scene.Game(), address, options)
}

// asksToWatch reports whether an address has the page's parameter for spectators.
func asksToWatch(address string) bool {
	_, query, _ := strings.Cut(strings.TrimSpace(address), "?")
	values, _ := url.ParseQuery(query) // the parts that are well formed count
	return values.Has("watch") && values.Get("watch") != "0" && values.Get("watch") != "false"
}

// Public returns an address less any part of a URL that could be a secret, to be
// shown, logged or saved.
func Public(address string) string { return netcode.PublicAddress(address) }

// CreateRecording makes the file for [netcode.ClientOptions.Record]. It refuses to
// overwrite. Close the client before the file.
func CreateRecording(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists already, and a recording never overwrites: pick another name", path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	return file, nil
}

// Replay is a recording that is open for playing.
type Replay struct {
	*netcode.Replay[scene.Shape, scene.Input]
	file *os.File
}

// OpenReplay opens a recording, to be drawn with the given settings.
func OpenReplay(path string, settings netcode.Settings) (*Replay, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot replay: %w", err)
	}
	replay, err := netcode.NewReplay(scene.Game(), file, settings)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot replay %s: %w", path, err), file.Close())
	}
	return &Replay{replay, file}, nil
}

// Close closes the file.
func (r *Replay) Close() error { return r.file.Close() }
