//go:build server

package game

import (
	"context"
	"fmt"
)

// Run returns [ErrNoDisplay]: a server build has no window.
func Run(context.Context, Options) error {
	return fmt.Errorf("%w: this is a server build", ErrNoDisplay)
}
