package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

// notices returns the licences of Go and of each module in the executable. They ask
// to be passed on with it.
func (t target) notices() ([]byte, error) {
	const format = `{{if .Standard}}Go|{{context.GOROOT}}{{else if not .Module.Main}}{{.Module}}|{{.Module.Dir}}{{end}}`
	listed, err := t.goTool("list", "-deps", "-f", format, ".")
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listed))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), "|")
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !noticeName.MatchString(e.Name()) })
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", module, folder)
		}
		for _, entry := range entries {
			notice, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "== %s: %s\n\n%s\n\n", module, entry.Name(), notice)
		}
	}
	return text, nil
}
