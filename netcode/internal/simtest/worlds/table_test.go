package worlds

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/nettest"
)

func bagsOf(f frame) map[string]bag { return maps.Collect(netcode.RowsOf[bag](f).All()) }

func TestARowShowsInTheFrameOfItsTickAndOnlyThenAsChanged(t *testing.T) {
	n, r := mine(t, nil, nettest.Options{})
	p := n.Join(over("Ann", netcode.Link{Lag: 50 * ms}))
	n.Run(time.Second)
	id, _ := r.Spawn(miner{X: 100 * cell})
	check(t, netcode.TableOf[bag](r).Set("new", bag{Gold: 1}, netcode.Everyone()))
	var rowAt, entityAt time.Duration
	changes := 0
	p.OnFrame = func(f frame) {
		if slices.Equal(netcode.RowsOf[bag](f).Changed(), []string{"new"}) {
			rowAt, changes = f.Time, changes+1
		}
		if f.Get(id) != nil && entityAt == 0 {
			entityAt = f.Time
		}
	}
	if n.Run(time.Second); changes != 1 || (entityAt-rowAt).Abs() > 20*ms {
		t.Errorf("it changed %d times, last at %v; the entity came at %v", changes, rowAt, entityAt)
	}
}

func TestNoByteDependsOnAnothersRow(t *testing.T) {
	recording := func(secrets int) []byte {
		n, r := mine(t, nil, nettest.Options{})
		n.Join(over("Ann", netcode.Link{}))
		n.Run(200 * ms)
		var file bytes.Buffer
		bob := n.Join(netcode.ClientOptions{Name: "Bob", Record: &file})
		far, _ := r.Spawn(miner{X: 1e5})
		bags := netcode.TableOf[bag](r)
		for i := range 50 {
			for j := range secrets {
				check(t, bags.Set(fmt.Sprint("own", j), bag{Gold: i}, netcode.Only(r.Players()[0])))
				check(t, bags.Set(fmt.Sprint("far", j), bag{Gold: i}, netcode.Seeing(far)))
				bags.Delete(fmt.Sprint("own", i%3))
			}
			check(t, bags.Set("all", bag{Gold: i}, netcode.Everyone()))
			n.Run(30 * ms)
		}
		check(t, bob.Close())
		return file.Bytes()
	}
	if without := recording(0); !bytes.Contains(without, []byte(`"key":"all"`)) || !bytes.Equal(without, recording(3)) {
		t.Error("Bob's recording lacks the public row, or depends on the others")
	}
}

func TestEveryClientEndsWithTheRowsThatItMaySee(t *testing.T) {
	for seed := range uint64(12) {
		dice := rand.New(rand.NewPCG(seed, 1))
		n, r := mine(t, nil, nettest.Options{Seed: seed})
		var file bytes.Buffer
		options := over("Ann", usual)
		options.Record = &file
		players := []*player{n.Join(options)}
		n.Run(time.Second)
		players = append(players, join(n, "Bob"))
		bags := netcode.TableOf[bag](r)
		chestID, chest := r.Spawn(miner{})
		check(t, bags.Set("steady", bag{}, netcode.Everyone()))
		n.Run(time.Second)

		mirror := map[string]bag{} // which Bob keeps by Changed alone
		maps.Copy(mirror, bagsOf(players[1].Last))
		players[1].OnFrame = func(f frame) {
			for _, key := range netcode.RowsOf[bag](f).Changed() {
				if delete(mirror, key); bagsOf(f)[key].Items != nil || key == "steady" {
					mirror[key] = bagsOf(f)[key]
				}
			}
			if _, ok := bagsOf(f)["steady"]; !ok {
				t.Fatalf("seed %d: a row that never changed has blinked", seed)
			}
		}
		readers := map[string]int{} // 0 or 1 for a player, 2 for all, 3 for those near the chest
		for i := range 400 {
			key, to := fmt.Sprint(dice.IntN(12)), dice.IntN(4)
			switch roll := dice.IntN(20); {
			case roll < 12:
				audience := []netcode.Audience{netcode.Only(r.Players()[0]), netcode.Only(r.Players()[1]), netcode.Everyone(), netcode.Seeing(chestID)}
				check(t, bags.Set(key, bag{Items: []string{strings.Repeat("é\n", dice.IntN(200))}, Gold: i}, audience[to]))
				readers[key] = to
			case roll < 16:
				bags.Delete(key)
			case roll < 18:
				chest.X = float64(dice.IntN(2) * 100 * cell)
			default:
				setLink(t, players[to%2], []netcode.Link{usual, {Lag: 150 * ms, Loss: 0.2}, {Bandwidth: 48_000}, {Loss: 1}}[dice.IntN(4)])
			}
			n.Run(time.Duration(dice.IntN(150)) * ms)
		}
		chest.Y = 30 * cell
		if seed%3 == 0 {
			r.Remove(chestID)
		}
		setLink(t, players[0], usual)
		setLink(t, players[1], usual)
		n.Run(15 * time.Second)

		for i, p := range players {
			want := maps.Collect(bags.All())
			maps.DeleteFunc(want, func(key string, _ bag) bool {
				return key != "steady" && (readers[key] == 1-i || readers[key] == 3 && p.Last.Get(chestID) == nil)
			})
			if !reflect.DeepEqual(bagsOf(p.Last), want) || i == 1 && !reflect.DeepEqual(mirror, want) {
				t.Fatalf("seed %d: player %d has %v, want %v", seed, i, slices.Sorted(maps.Keys(bagsOf(p.Last))), slices.Sorted(maps.Keys(want)))
			}
		}
		want := bagsOf(players[0].Last)
		check(t, players[0].Close())
		replay := must(netcode.NewReplay(game, bytes.NewReader(file.Bytes()), netcode.Settings{}))
		for _, back := range []time.Duration{0, time.Second} {
			if check(t, replay.Seek(replay.Length()-back)); !reflect.DeepEqual(bagsOf(replay.Client().Frame()), want) {
				t.Errorf("seed %d: %v before its end, the replay has other rows", seed, back)
			}
		}

		players[1].OnFrame = nil
		r.Reset(nil)
		if n.Run(time.Second); len(bagsOf(players[1].Last)) > 0 {
			t.Errorf("seed %d: rows outlast a reset", seed)
		}
	}
}

func TestAClientThatDrawsNothingKeepsOnlyTheLatestRows(t *testing.T) {
	n, r := mine(t, nil, nettest.Options{})
	p, bags := join(n, "Ann"), netcode.TableOf[bag](r)
	p.FrameRate = 0
	for i := range 3000 {
		check(t, bags.Set(fmt.Sprint(i), bag{Gold: i}, netcode.Everyone()))
		bags.Delete(fmt.Sprint(i - 2))
		n.Run(17 * ms)
	}
	p.FrameRate = 60
	if n.Run(2 * time.Second); !reflect.DeepEqual(bagsOf(p.Last), map[string]bag{"2998": {Gold: 2998}, "2999": {Gold: 2999}}) {
		t.Errorf("it has %v", bagsOf(p.Last))
	}
}

func TestRowsPastTheLimitsAreRefusedAndChangeNothing(t *testing.T) {
	_, r := mine(t, nil, nettest.Options{})
	bags := netcode.TableOf[bag](r)
	for i := range 1 << 16 {
		check(t, bags.Set(fmt.Sprint(i), bag{Gold: 1}, netcode.Audience{}))
	}
	for words, err := range map[string]error{
		"65536 rows": bags.Set("one more", bag{}, netcode.Audience{}),
		"256 bytes":  bags.Set(strings.Repeat("k", 257), bag{}, netcode.Audience{}),
		"the limit":  bags.Set("0", bag{Items: []string{strings.Repeat("x", 256<<10)}}, netcode.Audience{}),
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	if first, _ := bags.Get("0"); first.Gold != 1 {
		t.Errorf("the row is now %+v", first)
	}
}
