package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"example.com/hindsight/game/cli/clitest"
)

// buildEarlier builds the game as it was at a commit.
func (b *bench) buildEarlier(ctx context.Context, commit string) (clitest.Game, error) {
	dir := filepath.Join(b.dir, "earlier")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return clitest.Game{}, err
	}
	if err := runIn(ctx, b.root, "git", "archive", "-o", dir+".tar", "--end-of-options", commit); err != nil {
		return clitest.Game{}, err
	}
	return clitest.Game{Path: filepath.Join(dir, "executable")}, errors.Join(
		runIn(ctx, dir, "tar", "-xf", dir+".tar"),
		runIn(ctx, dir, "env", "CGO_ENABLED=0", "go", "build", "-o", "executable", "."))
}

func runIn(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
