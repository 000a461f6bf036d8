package main

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// code matches Markdown's blocks and spans of code, where f[T](x) is no link.
	code = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	// link matches a link or a picture with a relative path, which is its group.
	link = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
	// sources are the kinds of file taken from a linked folder, which may hold build output too.
	sources = []string{".go", ".md", ".html", ".js", ".ts", ".yaml", ".service"}
)

// readManual returns the README and every file that its links lead to, directly or through
// other pages, by their paths. A dead link is an error.
func readManual(checkout fs.FS) (map[string][]byte, error) {
	if _, err := fs.Stat(checkout, "README.md"); err != nil {
		return nil, fmt.Errorf("run this at the top of the checkout: %w", err)
	}
	files := manual{}
	return files, files.add(checkout, "README.md")
}

type manual map[string][]byte

func (m manual) add(checkout fs.FS, name string) (err error) {
	if _, added := m[name]; added {
		return nil
	}
	if entries, notFolder := fs.ReadDir(checkout, name); notFolder == nil {
		return m.addFolder(checkout, name, entries)
	}
	if m[name], err = fs.ReadFile(checkout, name); err != nil || !strings.HasSuffix(name, ".md") {
		return err
	}
	for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(string(m[name]), ""), -1) {
		if err := m.add(checkout, path.Join(path.Dir(name), match[1])); err != nil {
			return fmt.Errorf("%s links to %s: %w", name, match[1], err)
		}
	}
	return nil
}

func (m manual) addFolder(checkout fs.FS, folder string, entries []fs.DirEntry) error {
	for _, entry := range entries {
		if slices.Contains(sources, path.Ext(entry.Name())) {
			if err := m.add(checkout, path.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
