// Package assets holds the files that are built into the executable: the browser
// client, and the theme that it shares with the desktop window.
package assets

import (
	"embed"
	"io/fs"
)

//go:embed web
var files embed.FS

// Web returns the browser client, with index.html at its root.
func Web() fs.FS {
	web, _ := fs.Sub(files, "web") // fails only for a malformed name
	return web
}
