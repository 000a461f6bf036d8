package webtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTheJavaScriptPassesItsTestsInNode(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("Node.js is not installed")
	}
	if err != nil {
		t.Fatal(err)
	}
	// Go's test cache knows only of the files that this process looks at.
	for _, pattern := range []string{"*.js", "vectors/*", "../web/net/*", "../web/net/*/*", "../web/scene/*", "../web/page/*.js", "../web/page/hud/*"} {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			if _, err := os.Stat(path); err != nil {
				t.Fatal(err)
			}
		}
	}
	tests, _ := filepath.Glob("*.test.js")
	if len(tests) == 0 {
		t.Fatal("there are no tests for Node")
	}
	if out, err := exec.CommandContext(t.Context(), node, append([]string{"--test"}, tests...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
