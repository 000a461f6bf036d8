package netcode_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"example.com/hindsight/netcode"
)

type Walker struct{ X float64 }

type Keys struct{ Right bool }

var walk = netcode.Game[Walker, Keys]{
	Name: "walk",
	Move: func(w *Walker, keys Keys, _ any) {
		if keys.Right {
			w.X = min(w.X+2, 20)
		}
	},
}

func walkRules(room *netcode.Room[Walker, Keys]) netcode.Rules[Walker, Keys] {
	return netcode.Rules[Walker, Keys]{
		Join: func(p *netcode.Player[Keys]) {
			id, _ := room.Spawn(Walker{})
			p.SetAvatar(id)
		},
	}
}

// A host and a player on a real socket.
func Example() {
	server, err := netcode.NewServer(walk, walkRules, netcode.ServerOptions{})
	if err != nil {
		log.Fatal(err)
	}
	addr, err := server.Listen("127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	client, err := netcode.Dial(walk, addr.String(), netcode.ClientOptions{Name: "Ann"})
	if err != nil {
		log.Fatal(err)
	}

	for client.Err() == nil { // the game loop
		client.SetInput(Keys{Right: true})
		if frame := client.Frame(); frame.Own != 0 && frame.Entities[0].State.X == 20 {
			fmt.Println("at the wall:", frame.Entities)
			break
		}
		time.Sleep(time.Second / 60)
	}
	fmt.Println(client.Close(), server.Close())
	// Output:
	// at the wall: [{1 {20}}]
	// <nil> <nil>
}

func ExampleClient_Wait() {
	server, err := netcode.NewServer(walk, walkRules, netcode.ServerOptions{MaxPlayers: 1})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		client, err := server.Join(netcode.ClientOptions{})
		if err == nil {
			err = client.Wait(context.Background())
		}
		fmt.Println(errors.Is(err, netcode.ErrFull), err)
	}
	fmt.Println(server.Close())
	// Output:
	// false <nil>
	// true the game is full (1 player)
	// <nil>
}

func ExampleParseAddress() {
	for _, typed := range []string{"192.168.1.20", "https://example.com/game/?room=2", "<[::1]:9000>."} {
		fmt.Println(netcode.ParseAddress(typed))
	}
	// Output:
	// 192.168.1.20:7777 <nil>
	// wss://example.com/game/ws?room=2 <nil>
	// [::1]:9000 <nil>
}
