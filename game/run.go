//go:build !server

package game

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"runtime"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/game/internal/menu"
	"example.com/hindsight/game/internal/stage"
)

const title = "Hindsight"

// The window's usual and least sizes, in the desktop's units. At the least, the
// menu and the overlay still fit with their text at full size.
const (
	usualWidth, usualHeight = 1204, 700
	leastWidth, leastHeight = menu.Width, menu.Height
)

// Run opens the window and returns when the player closes it or ctx ends. Call it
// once, from the main goroutine.
//
// Its error is [ErrNoDisplay], or a recording's failure, or why the game that
// options asked for failed or ended, unless the player went on to play another.
func Run(ctx context.Context, options Options) error {
	w := &window{ctx: ctx, options: options}
	err := w.loop()
	switch {
	case !w.opened.IsZero():
		return errors.Join(err, w.close())
	case err != nil:
		return fmt.Errorf("%w: %s", ErrNoDisplay, plainCause(err))
	}
	return options.Failure
}

// plainCause shortens Ebitengine's account of why it could not start, which lists
// each library and device that it tried.
func plainCause(err error) string {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		return "there is no display (DISPLAY is not set)"
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimRight(line, ": ")
}

func (w *window) loop() error {
	width, height := usualWidth, usualHeight
	if monitor := ebiten.Monitor(); monitor != nil {
		// Leave room for the title bar and the desktop's own bars.
		across, down := monitor.Size()
		width, height = min(width, across*19/20), min(height, down*9/10)
	}
	ebiten.SetWindowSize(width, height)
	ebiten.SetWindowSizeLimits(min(width, leastWidth), min(height, leastHeight), -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowTitle(title)
	ebiten.SetWindowIcon([]image.Image{stage.Icon()})
	ebiten.SetScreenClearedEveryFrame(false) // Draw covers it
	// Input is read for each frame drawn, so it is as fresh as the display allows.
	ebiten.SetTPS(ebiten.SyncWithFPS)
	return ebiten.RunGameWithOptions(w, &ebiten.RunGameOptions{X11ClassName: title, X11InstanceName: "hindsight"})
}
