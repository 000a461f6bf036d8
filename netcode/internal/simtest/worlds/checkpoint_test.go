package worlds

import (
	"bytes"
	"errors"
	"flag"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

var newFixture = flag.Bool("new-fixture", false, "write testdata/version1.save, for a new version of the format")

const fixture = "testdata/version1.save"

// furnish makes the room of the fixture: Ann, who has dug, and a guest.
func furnish(t *testing.T) (*room, *netcode.Grid) {
	tiles := rock(256, 64)
	n, r := mine(t, tiles, nettest.Options{Uptime: time.Hour, Server: netcode.ServerOptions{Admit: byName}})
	ann := join(n, "Ann")
	join(n, "")
	ann.Input.Run = true
	n.Run(time.Second)
	ann.Input.Run = false
	n.Run(time.Second)
	gone, _ := r.Spawn(miner{})
	chest, _ := r.Spawn(miner{X: 1600 + math.Pi, Y: 300, Dug: 1 << 40, Name: "chêst"})
	r.Remove(gone)
	r.Publish(score{7})
	bags := netcode.TableOf[bag](r)
	check(t, bags.Set("Ann", bag{Items: []string{"sword"}}, netcode.Only(r.Players()[0])))
	check(t, bags.Set("chest", bag{Gold: 5}, netcode.Seeing(chest)))
	return r, tiles
}

func TestASavedGameGoesOnWithAllThatItHad(t *testing.T) {
	was, tiles := furnish(t)
	path := filepath.Join(t.TempDir(), "game.save")
	saved, entities, savedAt := was.Checkpoint(), maps.Collect(was.All()), was.Time()
	tiles.Set(110, 25, 777) // too late
	check(t, saved.WriteFile(path))

	n, r := mine(t, nil, nettest.Options{Server: netcode.ServerOptions{Admit: byName, Checkpoint: must(netcode.ReadCheckpoint(path))}})
	delete(entities, was.Players()[1].Avatar()) // a guest cannot come back
	if got := maps.Collect(r.All()); !reflect.DeepEqual(got, entities) || r.Time()-savedAt < 0 || r.Time()-savedAt > 200*ms {
		t.Errorf("at %v it has %v; at %v it had %v", r.Time(), got, savedAt, entities)
	}
	if id, _ := r.Spawn(miner{}); entities[id] != nil {
		t.Errorf("the ID %d is given again", id)
	}
	n.Run(5 * time.Minute)
	bob, ann := join(n, "Bob"), join(n, "Ann")
	n.Run(time.Second)
	if ann.Last.Own != was.Players()[0].Avatar() || len(bagsOf(ann.Last)) != 2 || ann.Events[0] != (score{7}) || r.Players()[0].Identity() != "user Ann" {
		t.Errorf("Ann is entity %d, with %v and %v", ann.Last.Own, bagsOf(ann.Last), ann.Events)
	}
	if _, ok := bagsOf(bob.Last)["Ann"]; ok || tilesOf(ann.Last).At(110, 25) == 777 || tilesOf(ann.Last).At(102, 20) != 0 {
		t.Error("Bob has Ann's bag, or the cells are not those of the checkpoint")
	}
	if starved := ann.Stats().Totals.StarvedFrames; starved > 0 {
		t.Errorf("%d frames starved", starved)
	}
}

func TestTheFixtureLoadsIntoAGameWithMoreFields(t *testing.T) {
	if *newFixture {
		r, _ := furnish(t)
		check(t, r.Checkpoint().WriteFile(fixture))
	}
	type (
		later struct {
			Health int
			Name   string `net:"bytes=16"`
			X      float64
			Dug    int
		}
		bag struct {
			Label string
			Gold  int
		}
	)
	var r *netcode.Room[later, keys]
	n := nettest.New(t, netcode.Game[later, keys]{Name: "mine", Events: []any{level{}, bag{}, score{}}},
		func(made *netcode.Room[later, keys]) netcode.Rules[later, keys] {
			r = made
			return netcode.Rules[later, keys]{}
		}, nettest.Options{})
	must(n.Server.OpenRoom(netcode.RoomOptions{Checkpoint: must(netcode.ReadCheckpoint(fixture))}))
	n.Run(100 * ms)
	chest, _ := netcode.TableOf[bag](r).Get("chest")
	tiles, want := r.Setup().(level).Tiles, later{Name: "chêst", X: 1600 + math.Pi, Dug: 1 << 40}
	if got := r.Get(4); got == nil || *got != want || chest.Gold != 5 || tiles.At(102, 20) != 0 || tiles.At(5, 5) == 0 || r.Players()[0].Name() != "Ann" {
		t.Errorf("the chest is %+v, with %+v", got, chest)
	}
}

func TestABadFileIsRefusedByItsCauseAndLeftAlone(t *testing.T) {
	whole := must(os.ReadFile(fixture))
	changed := func(at int, to byte) []byte {
		b := bytes.Clone(whole)
		b[at] = to
		return b
	}
	for cause, file := range map[string][]byte{
		"cut off": whole[:len(whole)/2], "is cut off": nil, "damaged": changed(len(whole)-6, ^whole[len(whole)-6]),
		"not a saved game": []byte("milk, eggs"), "newer format": changed(12, 9),
	} {
		path := filepath.Join(t.TempDir(), "game.save")
		check(t, os.WriteFile(path, file, 0o600))
		if _, err := netcode.ReadCheckpoint(path); err == nil || !strings.Contains(err.Error(), cause) || !bytes.Equal(must(os.ReadFile(path)), file) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if _, err := netcode.ReadCheckpoint("testdata/none"); !errors.Is(err, os.ErrNotExist) {
		t.Error(err)
	}
	for cause, other := range map[string]netcode.Game[miner, keys]{
		`of the game "mine"`: {Name: "chess"}, "60 ticks": {Name: "mine", TickRate: 30}, "its level": {Name: "mine"},
	} {
		_, err := netcode.NewServer(other, func(*room) rules { return rules{} }, netcode.ServerOptions{Checkpoint: must(netcode.ReadCheckpoint(fixture))})
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// BenchmarkCheckpoint is what taking one adds to a tick, with 2,000 entities, 1,000 rows and a large grid.
func BenchmarkCheckpoint(b *testing.B) {
	_, r := mine(b, rock(4096, 1024), nettest.Options{})
	for i := range 2000 {
		r.Spawn(miner{X: float64(i)})
		check(b, netcode.TableOf[bag](r).Set(string(rune(' '+i/2)), bag{Gold: i}, netcode.Everyone()))
	}
	for b.Loop() {
		r.Checkpoint()
	}
}
