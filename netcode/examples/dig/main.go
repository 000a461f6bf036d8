// Dig is a co-op platformer whose world lasts: it is saved, and goes on when its host leaves.
// docs/worlds.md explains it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/hindsight/netcode"
)

func main() {
	join := flag.String("join", "", "join the host at this `address` instead of hosting")
	listen := flag.String("listen", ":7777", "host, and serve the page, on this `address`")
	name := flag.String("name", "Miner", "who you are; your things are kept under this name")
	file := flag.String("save", "dig.save", "keep the world in this `file`")
	headless := flag.Bool("headless", false, "host without playing")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	if *join != "" {
		// An inherited world gets a file of its own, so that it does not replace the player's.
		inherited := fmt.Sprintf("dig-%s.save", time.Now().Format("2006-01-02-150405"))
		client := must(netcode.Dial(dig, *join, netcode.ClientOptions{Name: *name,
			Standby: func(options netcode.ServerOptions, _ string) (netcode.Standby, error) {
				return startHost(":0", inherited, options)
			},
		}))
		play(ctx, client)
		if h, hosts := client.Succession().Hosting.(*host); hosts {
			h.leave()
			log.Println("the world is saved in", inherited)
		}
		return
	}

	saved, err := netcode.ReadCheckpoint(*file)
	if !errors.Is(err, os.ErrNotExist) {
		check(err)
	}
	h := must(startHost(*listen, *file, netcode.ServerOptions{MaxPlayers: 16, Handover: true, Checkpoint: saved}))
	defer h.leave()
	log.Println("hosting on", h.page.Addr())
	if *headless {
		<-ctx.Done()
	} else {
		play(ctx, must(h.Join(netcode.ClientOptions{Name: *name})))
	}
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
