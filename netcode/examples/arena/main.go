// Arena is football for tanks, three a side. It shows prediction beyond the avatar: shells,
// the ball and pushed tanks answer at once. README.md says how to play.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/rtc"
)

// newRoom, as the name of a room, asks the host for a private match.
const newRoom = "new"

var (
	joinFlag     = flag.String("join", "", "join the host at this `address` instead of hosting")
	listenFlag   = flag.String("listen", ":7777", "host on this `address`, and serve the folder web to browsers there")
	headlessFlag = flag.Bool("headless", false, "host without playing")
	botsFlag     = flag.Int("bots", 4, "fill this many of the 6 seats with bots, until players take them")
	nameFlag     = flag.String("name", "", "the player's `name`")
	roomFlag     = flag.String("room", "", "the `code` of a private match, or \""+newRoom+"\" to open one")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	webRTC := rtc.New(rtc.Options{}) // datagrams for browsers
	options := netcode.ClientOptions{Name: *nameFlag, Room: *roomFlag}
	if *joinFlag != "" {
		options.Extension = webRTC
		return play(netcode.Dial(arena, *joinFlag, options))
	}
	if *botsFlag < 0 || *botsFlag > seats {
		return fmt.Errorf("-bots is %d; it must be from 0 to %d", *botsFlag, seats)
	}

	var server *netcode.Server[Thing, Controls]
	hosting := hostOptions(func(room netcode.RoomOptions) (string, error) { return server.OpenRoom(room) })
	hosting.Extensions = []netcode.Extension{webRTC}
	server, err := netcode.NewServer(arena, rules(*botsFlag), hosting)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := listen(server, *listenFlag); err != nil {
		return err
	}
	if !*headlessFlag {
		return play(server.Join(options))
	}
	running, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	<-running.Done()
	return nil
}

// hostOptions has a few public matches, and opens a private one for each player who asks.
func hostOptions(open func(netcode.RoomOptions) (code string, err error)) netcode.ServerOptions {
	return netcode.ServerOptions{
		Rooms: 4, MaxPlayers: seats, MaxOpenedRooms: 64,
		Admit: func(_ context.Context, request *netcode.JoinRequest) (identity any, err error) {
			if strings.EqualFold(request.Room, newRoom) {
				request.Room, err = open(netcode.RoomOptions{Private: true})
			}
			return nil, err
		},
	}
}

// listen takes players by UDP, and browsers on the TCP port of the same number.
func listen(server *netcode.Server[Thing, Controls], address string) error {
	bound, err := server.Listen(address)
	if err != nil {
		return err
	}
	socket, err := net.Listen("tcp", bound.String())
	if err != nil {
		return err
	}
	http.Handle("/ws", server.Bridge())
	http.Handle("/", http.FileServer(http.Dir("web")))
	go func() { log.Println((&http.Server{ReadHeaderTimeout: 10 * time.Second}).Serve(socket)) }()
	log.Println("hosting on", bound)
	return nil
}
