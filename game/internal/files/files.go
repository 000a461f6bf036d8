// Package files writes the small files that the game keeps for its player.
package files

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Replace writes a file that only its user can read, so that a crash leaves the old text or the
// new. It writes through a symbolic link, as people who keep their dot-files elsewhere expect, and
// leaves a read-only file alone.
func Replace(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(text))
}
