package session

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

func TestATraceHasALineForEachFrameWithAPicture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace")
	tracer, err := CreateTracer(path)
	check(t, err)
	tracer.Frame(scene.Frame{State: netcode.Connecting})
	tracer.Frame(scene.Frame{
		State: netcode.Playing, Setup: scene.Manifest{}, Time: 5016700 * time.Microsecond, Starved: true, Own: 8,
		Entities: []netcode.Entity[scene.Shape]{
			{ID: 7, State: scene.Shape{X: 12.5, Y: 40.0625, Angle: -math.Pi / 2}},
			{ID: 8, State: scene.Shape{X: math.NaN(), Y: -3}},
		},
	})
	check(t, tracer.Close())
	text, err := os.ReadFile(path)
	check(t, err)
	rest := `,"time":5016.7,"starved":true,"entities":[{"id":7,"x":12.5,"y":40.0625,"angle":4.7124},{"id":8,"x":0,"y":-3,"own":true}]}` + "\n"
	if !regexp.MustCompile(`^\{"wall":\d{13}(\.\d+)?` + regexp.QuoteMeta(rest) + `$`).Match(text) {
		t.Errorf("the trace is %s", text)
	}
}

func TestATraceThatCouldNotBeWrittenSaysSo(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	tracer, err := CreateTracer("/dev/full")
	check(t, err)
	told := make(chan error, 2)
	tracer.OnError(func(err error) { told <- err })
	tracer.Frame(scene.Frame{State: netcode.Playing, Setup: scene.Manifest{}})
	if err := <-told; !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("before the end it told of %v", err)
	}
	if err := tracer.Close(); err == nil {
		t.Error("no error from a full disk")
	}
}

func TestAnOldTraceLastsUntilTheFirstNewLine(t *testing.T) {
	path, old := filepath.Join(t.TempDir(), "trace"), strings.Repeat(`{"wall":1}`+"\n", 100)
	check(t, os.WriteFile(path, []byte(old), 0o600))
	after := func(frames int) string {
		tracer, err := CreateTracer(path)
		check(t, err)
		for range frames {
			tracer.Frame(scene.Frame{State: netcode.Playing, Setup: scene.Manifest{}})
		}
		check(t, tracer.Close())
		text, err := os.ReadFile(path)
		check(t, err)
		return string(text)
	}
	if text := after(0); text != old {
		t.Errorf("a run without a frame left %q", text)
	}
	if text := after(2); !regexp.MustCompile(`^(\{"wall".*\}\n){2}$`).MatchString(text) {
		t.Errorf("a run of two frames left %q", text)
	}
}
