// Pong is a game for two, and the example of docs/building-a-game.md.
package main

import (
	"flag"
	"log"
	"net/http"

	"example.com/hindsight/assets"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
	"example.com/hindsight/netcode/rtc"
)

func main() {
	join := flag.String("join", "", "join the host at this `address` or invitation instead of hosting")
	listen := flag.String("listen", ":7777", "host on this `address`")
	via := flag.String("via", "", "invite friends in other homes through the hub at this `URL`")
	headless := flag.Bool("headless", false, "host without playing, and serve the folder web to browsers")
	flag.Parse()
	webRTC := rtc.New(rtc.Options{}) // datagrams for browsers
	if *join != "" {
		play(must(netcode.Dial(pong, *join, netcode.ClientOptions{Extension: hub.Join(webRTC)})))
		return
	}
	server := must(netcode.NewServer(pong, rules, netcode.ServerOptions{MaxPlayers: 2, Extensions: []netcode.Extension{webRTC, hub.Via(*via, hub.ViaOptions{})}}))
	defer server.Close()
	addr := must(server.Listen(*listen))
	log.Println("hosting on", addr)
	if *headless {
		http.Handle("/ws", server.Bridge())
		http.Handle("/hindsight/", http.StripPrefix("/hindsight", http.FileServerFS(assets.Client())))
		http.Handle("/", http.FileServer(http.Dir("web")))
		check(http.ListenAndServe(addr.String(), nil))
	}
	play(must(server.Join(netcode.ClientOptions{})))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
