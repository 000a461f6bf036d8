// Package netcode makes a real-time game multiplayer. A server runs the game's
// rules, by default 60 times a second, and alone decides what happens.
// Clients send input, and draw the world 75 ms in the past, between two snapshots, so
// that lost and late packets do not show.
//
// This program hosts a game on port 7777, joins it, and walks to the right:
//
//	package main
//
//	import (
//		"fmt"
//		"log"
//		"time"
//
//		"example.com/hindsight/netcode"
//	)
//
//	type Walker struct{ X float64 }
//	type Keys struct{ Right bool }
//
//	var game = netcode.Game[Walker, Keys]{
//		Name: "walk",
//		Move: func(w *Walker, keys Keys, _ any) {
//			if keys.Right {
//				w.X += 2
//			}
//		},
//	}
//
//	func rules(room *netcode.Room[Walker, Keys]) netcode.Rules[Walker, Keys] {
//		return netcode.Rules[Walker, Keys]{
//			Join: func(p *netcode.Player[Keys]) {
//				id, _ := room.Spawn(Walker{})
//				p.SetAvatar(id)
//			},
//		}
//	}
//
//	func main() {
//		server, err := netcode.NewServer(game, rules, netcode.ServerOptions{})
//		if err != nil {
//			log.Fatal(err)
//		}
//		defer server.Close()
//		addr, err := server.Listen("127.0.0.1:7777")
//		if err != nil {
//			log.Fatal(err)
//		}
//
//		client, err := netcode.Dial(game, addr.String(), netcode.ClientOptions{Name: "Ann"})
//		if err != nil {
//			log.Fatal(err)
//		}
//		defer client.Close()
//		for range 60 { // the game loop
//			client.SetInput(Keys{Right: true})
//			fmt.Println(client.Frame().Entities)
//			time.Sleep(time.Second / 60)
//		}
//	}
//
// # The parts
//
// A [Game] names the structs that travel. [NewServer] runs [Rules] in each [Room],
// on the room's own goroutine, so rules need no locks. Players reach the server
// through [Server.Listen] (KCP over UDP), [Server.Bridge] (WebSocket) or
// [Server.Join] (in memory); each is a [Client], and the game's code is the same for
// all three. A client takes input, and gives a [Frame] to draw.
//
// [ServerOptions.Admit] logs players in, [Server.OpenRoom] opens matches on demand, and
// [Server.Drain] lets them finish before a shutdown. Three opt-in packages add ways in: rtc
// gives browsers datagrams, portmap opens a port in a home router, and hub introduces
// players in different homes and spreads them over a pool of hosts.
//
// Beside entities, rules send events ([Room.Emit]), state ([Room.Publish], [Table]) and tile
// maps ([Grid]), and players send commands and requests ([Client.Send], [Call]). A
// [Checkpoint] saves a room, and with [ServerOptions.Handover] a room outlives its host.
//
// # Three kinds of time
//
// What the server has sent is confirmed. A frame is interpolated: it lies between
// two confirmed states, a little in the past. The own avatar is predicted if the
// game has a [Game.Move]: it runs ahead through the inputs that are not confirmed
// yet. So it is drawn a round trip and the delay ahead of whatever it is about to
// touch. [Room.Seen] lets rules judge a player by the frame that the player saw. With a
// [Game.Step] the client also predicts what the avatar spawns and touches; see [World].
//
// # Seeing it work
//
// [Client.Stats] says how the link and the picture are doing, and why; package debug
// draws that in any Ebitengine game, and most games need no more of it. [Settings.Link] makes a link bad on purpose,
// [Replay] plays a recording with other settings, and package nettest runs a whole
// game on a fake clock.
package netcode
