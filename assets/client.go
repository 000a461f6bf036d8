package assets

import (
	"embed"
	"io/fs"
)

// The client is embedded apart from the page, so that another game links nothing else.
//
//go:embed web/net
var client embed.FS

// Client returns the JavaScript client of any game on package netcode, as ES modules
// with index.js at the root. docs/javascript.md is its manual. To serve it:
//
//	http.Handle("/hindsight/", http.StripPrefix("/hindsight", http.FileServerFS(assets.Client())))
func Client() fs.FS {
	modules, _ := fs.Sub(client, "web/net") // fails only for a malformed name
	return modules
}
