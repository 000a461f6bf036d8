package traverse

import (
	"context"
	"errors"
)

// connectBrowser is never reached: a host in a browser has no socket to open.
func (g *guest) connectBrowser(context.Context, string) (play func(), err error) {
	return nil, errors.ErrUnsupported
}
