package main

import (
	"flag"
	"fmt"
	"testing"

	"golang.org/x/tools/go/packages"
)

var allTargets = flag.Bool("all-targets", false, "check the game's types for every target of a release")

// Checking types from source takes seconds for each target, where a first build takes minutes.
func TestTheGameTypeChecksForEveryTarget(t *testing.T) {
	if !*allTargets {
		t.Skip("takes a minute: give -all-targets")
	}
	for _, target := range targets {
		t.Run(fmt.Sprintf("%+v", target), func(t *testing.T) {
			env, flags := target.settings()
			config := &packages.Config{Mode: packages.LoadTypes | packages.NeedDeps, Dir: "../..", Env: env, BuildFlags: flags}
			for pkg := range packages.Postorder(must(packages.Load(config, "."))) {
				for _, err := range pkg.Errors {
					t.Error(err)
				}
			}
		})
	}
}
