// Command release builds the archives of a release, and their checksums. Run it at
// the top of the checkout:
//
//	go run ./game/release -version v1.0.0
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// target is one archive.
type target struct {
	os, arch string
	server   bool // static, and without a window
}

var targets = []target{
	{"linux", "amd64", false}, {"linux", "arm64", false},
	{"linux", "amd64", true}, {"linux", "arm64", true},
	{"windows", "amd64", false}, {"windows", "arm64", false},
	{"windows", "amd64", true}, {"windows", "arm64", true}, // these keep their console after a double click
	{"darwin", "amd64", false}, {"darwin", "arm64", false},
}

func main() {
	version := flag.String("version", "", "the name of the release (default: what git describe says)")
	only := flag.String("only", "", "build for this `os/arch` alone, such as linux/amd64")
	out := flag.String("out", "dist", "the `folder` for the archives")
	flag.Parse()
	if err := release(*version, *only, *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, only, out string) error {
	if version == "" {
		described, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
		if err != nil {
			return fmt.Errorf("git cannot name this release (%w): give -version", err)
		}
		version = strings.TrimSpace(string(described))
	}
	if !regexp.MustCompile(`^[\w.+-]+$`).MatchString(version) {
		return fmt.Errorf("%q cannot be part of a file's name: give a -version such as v1.0.0", version)
	}
	chosen := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return only != "" && only != t.os+"/"+t.arch })
	if len(chosen) == 0 {
		return fmt.Errorf("%s is no target: they are linux, windows and darwin, on amd64 and arm64", only)
	}
	manual, err := readManual(os.DirFS("."))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}

	var sums bytes.Buffer
	for _, t := range chosen {
		executable, err := t.build(version)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		name, archive, err := t.pack(version, executable, manual)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), archive, 0o666)
		}
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Printf("%s, %.1f MB\n", filepath.Join(out, name), float64(len(archive))/1e6)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o666)
}

// build returns the executable.
func (t target) build(version string) (executable []byte, err error) {
	dir, err := os.MkdirTemp("", "hindsight-release")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	path := filepath.Join(dir, "game")
	flags := "-s -w -X example.com/hindsight/game/cli.release=" + version
	if _, err := t.goTool("build", "-o", path, "-trimpath", "-ldflags", flags, "."); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// settings returns the environment and the flags that make the go tool work for the target.
func (t target) settings() (env, flags []string) {
	if t.server {
		flags = []string{"-tags", "server"}
	}
	return append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch), flags
}

// goTool runs a command of the go tool for the target, and returns its output.
func (t target) goTool(command string, args ...string) (string, error) {
	env, flags := t.settings()
	cmd := exec.Command("go", slices.Concat([]string{command}, flags, args)...)
	cmd.Env = env
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return string(out), err
}
