package netcode_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/hindsight/netcode"
)

// A program opens a room with settings of its own, and lists it with what its rules publish.
func ExampleServer_Rooms() {
	rules := func(room *netcode.Room[Walker, Keys]) netcode.Rules[Walker, Keys] {
		room.SetListing(fmt.Sprint("on ", room.Settings()))
		return walkRules(room)
	}
	server, err := netcode.NewServer(walk, rules, netcode.ServerOptions{OpenedRoomsOnly: true, MaxSpectators: 8})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	name, err := server.OpenRoom(netcode.RoomOptions{Name: "Finals", Settings: "ice", MaxPlayers: 4})
	if err != nil {
		log.Print(err)
		return
	}
	fan, err := server.Join(netcode.ClientOptions{Room: name, Spectate: true})
	if err != nil || fan.Wait(context.Background()) != nil {
		log.Print("cannot watch")
		return
	}
	defer fan.Close()

	for _, room := range server.Rooms() {
		fmt.Printf("%s, %v: %d of %d, %d watching\n", room.Name, room.Listing, room.Players, room.MaxPlayers, room.Spectators)
	}
	// Output: Finals, on ice: 0 of 4, 1 watching
}

// Slow work runs on a goroutine of its own, and posts its result back to the room.
func ExampleRoom_Post() {
	loadPosition := func(string) float64 { return 12 } // as from a database
	rules := func(room *netcode.Room[Walker, Keys]) netcode.Rules[Walker, Keys] {
		return netcode.Rules[Walker, Keys]{
			Join: func(p *netcode.Player[Keys]) {
				id, walker := room.Spawn(Walker{})
				p.SetAvatar(id)
				go func(name string) {
					x := loadPosition(name)
					err := room.Post(func() { walker.X = x })
					if err != nil {
						log.Print(err) // the room has ended meanwhile
					}
				}(p.Name())
			},
		}
	}
	server, err := netcode.NewServer(walk, rules, netcode.ServerOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	ann, err := server.Join(netcode.ClientOptions{Name: "Ann"})
	if err != nil {
		log.Print(err)
		return
	}
	defer ann.Close()
	for ann.Err() == nil {
		if frame := ann.Frame(); len(frame.Entities) > 0 && frame.Entities[0].State.X == 12 {
			fmt.Println("Ann stands where she left off")
			break
		}
		time.Sleep(time.Second / 60)
	}
	// Output: Ann stands where she left off
}
