package e2e_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module     = "example.com/hindsight"
	ebitengine = "github.com/hajimehoshi/ebiten"
	chipmunk   = "github.com/jakecoffman/cp"
)

// layers says which of our packages each may import. The first that matches a
// package counts. "x/..." is x and all beneath it, and "." is the executable.
var layers = []struct{ packages, imports string }{
	{".", "game/cli scenes"},
	{"game/cli/clitest", "game/internal/session netcode debug/poll"},
	{"game/cli", "game game/internal/spool game/internal/session scenes/scene netcode netcode/hub netcode/hub/cluster"},
	{"game/internal/session", "game/internal/spool netcode netcode/hub netcode/portmap netcode/rtc scenes/scene assets"},
	{"game/...", "game/internal/... scenes/scene debug/... assets netcode netcode/hub"},
	{"debug/bench/bigworld", "game/cli scenes/scene netcode"},
	{"debug/bench", "game/cli/clitest debug/poll scenes scenes/scene netcode netcode/nettest netcode/rtc"},
	{"debug/...", "debug/... netcode netcode/stats"},
	{"scenes/scene", "scenes/internal/squeeze netcode"},
	{"scenes/internal/...", "scenes/scene netcode netcode/nettest"},
	{"scenes", "scenes/..."},
	{"scenes/...", "scenes/scene scenes/evening scenes/internal/squeeze physics/... netcode"},
	{"physics/...", "physics/..."},
	{"netcode/stats", ""},
	{"netcode", "netcode/stats netcode/internal/..."},
	{"netcode/internal/transport/linktest", "netcode/internal/... debug/poll"},
	{"netcode/internal/...", "netcode/stats netcode/internal/..."},
	{"netcode/rtc", "netcode netcode/internal/..."},
	{"netcode/hub/cluster", "netcode/hub netcode/hub/internal/... netcode/internal/..."},
	{"netcode/hub/...", "netcode netcode/internal/... netcode/hub/internal/..."},
	{"netcode/nettest", "netcode netcode/internal/..."},
	{"assets", ""},
	// Examples stand for other people's games.
	{"netcode/examples/...", "netcode/examples/... assets debug netcode netcode/hub netcode/nettest netcode/rtc"},
}

func matches(pattern, path string) bool {
	root, tree := strings.CutSuffix(pattern, "/...")
	return path == root || (tree && strings.HasPrefix(path, root+"/"))
}

// ours returns a package's path within the module, or "" for another module's.
func ours(path string) string {
	if path == module {
		return "."
	}
	if rest, ok := strings.CutPrefix(path, module+"/"); ok {
		return rest
	}
	return ""
}

// goList returns the words of each line that go list prints.
func goList(t *testing.T, args ...string) (lines [][]string) {
	t.Helper()
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Dir, list.Stderr = "../..", os.Stderr
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %v: %v", args, err)
	}
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func TestPackagesImportOnlyWhatTheirLayerAllows(t *testing.T) {
	t.Parallel()
	for _, words := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		name, allowed := ours(words[0]), ""
		for _, layer := range slices.Backward(layers) {
			if matches(layer.packages, name) {
				allowed = layer.imports
			}
		}
		for _, imported := range words[1:] {
			permits := func(pattern string) bool { return matches(pattern, ours(imported)) }
			if ours(imported) != "" && !slices.ContainsFunc(strings.Fields(allowed), permits) {
				t.Errorf("%s imports %s; of ours it may import only: %s", name, ours(imported), allowed)
			}
			if strings.HasPrefix(imported, chipmunk) && name != "physics" {
				t.Errorf("%s imports cp, which package physics hides", name)
			}
		}
	}
}

func TestHeavyLibrariesStayWhereTheyBelong(t *testing.T) {
	t.Parallel()
	for build, banned := range map[string][]string{
		"./netcode ./netcode/nettest":          {ebitengine, chipmunk, "github.com/pion/webrtc", "github.com/pion/ice"},
		"./netcode/hub ./netcode/examples/...": {"github.com/nats-io/"},
		"./game/internal/session":              {ebitengine, chipmunk},
		"./scenes/...":                         {ebitengine},
		"-tags server .":                       {ebitengine, "github.com/ebitengine/"},
	} {
		for _, words := range goList(t, append([]string{"-deps"}, strings.Fields(build)...)...) {
			if slices.ContainsFunc(banned, func(prefix string) bool { return strings.HasPrefix(words[0], prefix) }) {
				t.Errorf("%s compiles %s", build, words[0])
			}
		}
	}
}
