package netcode_test

import "example.com/hindsight/netcode"

// Each player is sent the trees within 800 units, and the beacon wherever it is.
func ExampleInterest() {
	type Thing struct {
		X, Y   float64
		Beacon bool
	}
	type Input struct{}

	rules := func(room *netcode.Room[Thing, Input]) netcode.Rules[Thing, Input] {
		room.Spawn(Thing{X: 9000, Y: 9000, Beacon: true})
		for i := range 10_000 {
			room.Spawn(Thing{X: float64(i % 100 * 100), Y: float64(i / 100 * 100)})
		}
		return netcode.Rules[Thing, Input]{
			Interest: netcode.Interest[Thing, Input]{
				Position: func(t *Thing) (x, y float64, placed bool) { return t.X, t.Y, !t.Beacon },
				Radius:   800,
			},
			Join: func(p *netcode.Player[Input]) {
				id, _ := room.Spawn(Thing{X: 5000, Y: 5000})
				p.SetAvatar(id)
			},
		}
	}
	server, err := netcode.NewServer(netcode.Game[Thing, Input]{Name: "forest"}, rules, netcode.ServerOptions{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = server.Close() }()
}
