//go:build !server

package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// ensureConsole opens a console for a headless run that has nowhere to log.
// Ebitengine closes the one that a double click or a shortcut comes with, which
// would leave a server that can be neither seen nor stopped. The returned context
// also ends with Ctrl-C in the new console, or when that is closed.
func ensureConsole(ctx context.Context, stderr io.Writer) (context.Context, io.Writer) {
	kind, _ := windows.GetFileType(windows.Stderr)
	if stderr != os.Stderr || kind == windows.FILE_TYPE_DISK || kind == windows.FILE_TYPE_PIPE {
		return ctx, stderr
	}
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	if opened, _, _ := kernel.NewProc("AllocConsole").Call(); opened == 0 {
		return ctx, stderr // the process has a console already
	}
	console, err := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	if err != nil {
		return ctx, stderr
	}
	// A new console forgets the handler through which os/signal hears of Ctrl-C.
	ctx, cancel := context.WithCancelCause(ctx)
	_, _, _ = kernel.NewProc("SetConsoleCtrlHandler").Call(windows.NewCallback(func(event uintptr) uintptr {
		cancel(errors.New("the console was interrupted or closed"))
		if event >= windows.CTRL_CLOSE_EVENT {
			select {} // Windows ends the process when this returns; main exits first
		}
		return 1
	}), 1)
	return ctx, console
}
