//go:build !windows || server

package cli

import (
	"context"
	"io"
)

// ensureConsole has nothing to do where nothing takes the console away.
func ensureConsole(ctx context.Context, stderr io.Writer) (context.Context, io.Writer) {
	return ctx, stderr
}
