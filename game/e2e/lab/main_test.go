//go:build lab && linux

package lab_test

import (
	"flag"
	"testing"

	"example.com/hindsight/game/e2e/lab"
)

func TestMain(m *testing.M) {
	lab.Isolate()
	// These tests mostly wait, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "4")
	m.Run()
}
