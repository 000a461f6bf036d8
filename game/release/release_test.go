package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unpack(name string, archive []byte) fs.FS {
	if strings.HasSuffix(name, ".zip") {
		return must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))
	}
	files, r := fstest.MapFS{}, tar.NewReader(must(gzip.NewReader(bytes.NewReader(archive))))
	for header, err := r.Next(); err == nil; header, err = r.Next() {
		files[header.Name] = &fstest.MapFile{Data: must(io.ReadAll(r)), Mode: header.FileInfo().Mode()}
	}
	return files
}

func TestAnArchiveHoldsTheGameItsLicencesAndAManualWithNoDeadLink(t *testing.T) {
	t.Chdir("../..")
	manual, err := readManual(os.DirFS("."))
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range must(fs.Glob(os.DirFS("."), "docs/*.md")) {
		if manual[page] == nil {
			t.Errorf("no link from the README leads to %s, so it is not packed", page)
		}
	}
	for _, c := range []struct {
		target
		folder, extension, game string
	}{
		{target{"linux", "amd64", false}, "hindsight-v9-linux-amd64", ".tar.gz", "game"},
		{target{"windows", "amd64", true}, "hindsight-server-v9-windows-amd64", ".zip", "game.exe"},
	} {
		name, archive, err := c.pack("v9", []byte("machine code"), manual)
		if err != nil || name != c.folder+c.extension || !slices.Contains(targets, c.target) {
			t.Fatalf("%+v gives %q, %v", c, name, err)
		}
		files := must(fs.Sub(unpack(name, archive), c.folder))
		if game := must(fs.ReadFile(files, c.game)); string(game) != "machine code" {
			t.Errorf("%s holds the game %q", name, game)
		}
		if mode := must(fs.Stat(files, c.game)).Mode(); c.os != "windows" && mode != 0o755 {
			t.Errorf("the game in %s has the mode %v", name, mode)
		}
		if packed, err := readManual(files); err != nil || !maps.EqualFunc(packed, manual, bytes.Equal) {
			t.Errorf("the manual in %s is not whole: %v", name, err)
		}
		// Ebitengine hides the console of a program that was started by a double click.
		notices := string(must(fs.ReadFile(files, "THIRD-PARTY.txt")))
		if !strings.Contains(notices, "== Go: LICENSE") || !strings.Contains(notices, "/kcp-go/") || strings.Contains(notices, "== github.com/ebitengine/") == c.server {
			t.Errorf("%s has the wrong licences", name)
		}
	}
}

func TestArchivesCarryAFixedDate(t *testing.T) {
	for _, write := range []func(io.Writer, []file) error{writeTar, writeZip} {
		var archive bytes.Buffer
		if err := write(&archive, []file{{"a", []byte("text"), 0o644}}); err != nil {
			t.Fatal(err)
		}
		if bytes.HasPrefix(archive.Bytes(), []byte("PK")) {
			if date := must(fs.Stat(unpack(".zip", archive.Bytes()), "a")).ModTime(); !date.Equal(stamp) {
				t.Errorf("a zip's entry is dated %v", date)
			}
		} else if date := must(tar.NewReader(must(gzip.NewReader(&archive))).Next()).ModTime; !date.Equal(stamp) {
			t.Errorf("a tar's entry is dated %v", date)
		}
	}
}

func TestTheManualFollowsLinksAndNamesADeadOne(t *testing.T) {
	checkout := fstest.MapFS{
		"README.md":      {Data: []byte("[a](docs/a.md#top) [b](#top) [c](https://example.com) `f[T](x)`")},
		"docs/a.md":      {Data: []byte("![](a.png) [back](../README.md) [code](../pong)\n```go\ng[T](y)\n```")},
		"docs/a.png":     {},
		"pong/main.go":   {},
		"pong/pong.wasm": {},
	}
	got := slices.Sorted(maps.Keys(must(readManual(checkout))))
	if want := []string{"README.md", "docs/a.md", "docs/a.png", "pong/main.go"}; !slices.Equal(got, want) {
		t.Errorf("packs %v, want %v", got, want)
	}
	delete(checkout, "docs/a.png")
	if _, err := readManual(checkout); err == nil || !strings.Contains(err.Error(), "docs/a.md links to a.png") {
		t.Errorf("a dead link gives %v", err)
	}
}

func TestBadArgumentsAreRefusedBeforeAnyBuild(t *testing.T) {
	for _, c := range []struct{ version, only, want string }{
		{"v1/../x", "", "give a -version such as"},
		{"v1", "plan9/386", "is no target"},
		{"v1", "", "at the top of the checkout"},
	} {
		if err := release(c.version, c.only, t.TempDir()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
