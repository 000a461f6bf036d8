// Package seats keeps a window's token on disk, so that the next window gets the seat back if this
// one dies. A lock tells the tokens of living windows from those left behind, so two windows are
// two players.
package seats

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"example.com/hindsight/game/internal/files"
)

const (
	// maxAge is longer than any host holds a seat.
	maxAge = 10 * time.Minute
	// maxWindows is how many windows of one user can keep a seat at one address.
	maxWindows = 8
)

// Keeper is one window's file. A nil Keeper keeps nothing.
type Keeper struct {
	lock *flock.Flock
	path string
}

// Claim takes a file in folder for a game at an address, and returns the token that a dead
// window has left there, if any. The Keeper is nil if no file can be had.
func Claim(folder, address string) (k *Keeper, token string) {
	if os.MkdirAll(folder, 0o700) != nil {
		return nil, ""
	}
	for n := range maxWindows {
		path := filepath.Join(folder, fmt.Sprintf("%.8x-%d", sha256.Sum256([]byte(address)), n))
		next := &Keeper{flock.New(path + ".lock"), path}
		if locked, _ := next.lock.TryLock(); !locked {
			continue
		}
		if token = next.read(); k != nil && token == "" {
			_ = next.lock.Unlock() // it ends with the process at the latest
			continue
		}
		if k != nil {
			_ = k.lock.Unlock()
		}
		if k = next; token != "" {
			break
		}
	}
	return k, token
}

func (k *Keeper) read() string {
	if info, err := os.Stat(k.path); err != nil || time.Since(info.ModTime()) > maxAge {
		return ""
	}
	token, _ := os.ReadFile(k.path) // without it the player joins anew
	return string(token)
}

// Keep stores the latest token.
func (k *Keeper) Keep(token string) error {
	if k == nil {
		return nil
	}
	return files.Replace(k.path, []byte(token))
}

// Release forgets the token of a seat that has been given up.
func (k *Keeper) Release() error {
	if k == nil {
		return nil
	}
	err := os.Remove(k.path)
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, k.lock.Unlock())
}
