// Tug is a server of tug-of-war matches, with what a game needs around its rules: signed
// logins, bans, private matches, saved results, and a shutdown that lets matches finish.
//
// Without -join it hosts, and reads commands from its terminal:
//
//	token ACCOUNT   print that account's token
//	open            open a private match, and print its code
//	ban ACCOUNT     throw that account out, and keep it out
//
// With -join it plays in the match that -room names, pulling at random.
package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	luck "math/rand/v2"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"example.com/hindsight/netcode"
)

var (
	listen  = flag.String("listen", "127.0.0.1:7777", "host on this UDP `address`")
	results = flag.String("results", "results.jsonl", "append results to this `file`")
	length  = flag.Float64("length", 20, "how far the winner pulls the rope")
	join    = flag.String("join", "", "join the host at this `address`, with the token in $TUG_TOKEN")
	hostKey = flag.String("host-key", "", "the `key` that the host printed, so that no other gets the token")
	code    = flag.String("room", "", "the `code` of the match to join")
)

func main() {
	flag.Parse()
	run := serve
	if *join != "" {
		run = play
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	file, err := os.OpenFile(*results, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	h, err := newHost([]byte(rand.Text()), file)
	if err != nil {
		return err
	}
	addr, err := h.server.Listen(*listen)
	if err != nil {
		return err
	}
	fmt.Println("hosting on", addr, "with the key", h.server.PublicKey())
	fmt.Println("type: token ACCOUNT, open, ban ACCOUNT")
	go h.console()

	running, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	<-running.Done()
	stop() // a second signal kills
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return errors.Join(h.shutDown(ctx), file.Close())
}

func (h *host) console() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		switch command, account, _ := strings.Cut(strings.TrimSpace(lines.Text()), " "); {
		case command == "token" && account != "":
			fmt.Println(token(h.key, account))
		case command == "ban" && account != "":
			h.ban(account)
		case command == "open":
			if code, err := h.openMatch(*length); err != nil {
				log.Println(err)
			} else {
				fmt.Println(code)
			}
		default:
			log.Println("type: token ACCOUNT, open, or ban ACCOUNT")
		}
	}
}

func play() error {
	client, err := netcode.Dial(tug, *join, netcode.ClientOptions{
		Room: *code, JoinData: os.Getenv("TUG_TOKEN"), HostKey: *hostKey,
	})
	if err != nil {
		return err
	}
	for ; ; time.Sleep(150 * time.Millisecond) {
		client.SetInput(Hands{Pull: luck.N(2) == 0})
		frame := client.Frame()
		if field, ok := frame.Setup.(Field); ok && len(frame.Entities) > 0 {
			fmt.Printf("the rope is at %+.0f of ±%.0f\n", frame.Entities[0].State.X, field.Length)
		}
		for _, event := range frame.Events {
			fmt.Println(event.Value.(Notice).Text)
		}
		if frame.State == netcode.Ended {
			fmt.Println(client.Err())
			return client.Close()
		}
	}
}
