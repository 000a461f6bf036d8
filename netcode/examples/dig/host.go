package main

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"example.com/hindsight/assets"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/rtc"
)

//go:embed web
var web embed.FS

// host is a server with its page. It is also a netcode.Standby.
type host struct {
	*netcode.Server[Thing, Keys]
	page net.Listener
}

// byName takes a player's word for who they are, as friends may. The example tug has real logins.
func byName(_ context.Context, request *netcode.JoinRequest) (any, error) {
	if request.Account = account(request.Name); request.Account == "" {
		return nil, errors.New("give a name, under which your things are kept")
	}
	return request.Name, nil
}

// account ignores case, as the library does when it makes names unique.
func account(name string) string {
	return strings.ToLower(netcode.CleanText(name, netcode.MaxNameLength))
}

// saving returns the rules of a mine that is written to a file each minute, and at its end.
func saving(file string) func(*netcode.Room[Thing, Keys]) netcode.Rules[Thing, Keys] {
	return func(room *netcode.Room[Thing, Keys]) netcode.Rules[Thing, Keys] {
		m, due, writing := newMine(room), room.Time()+time.Minute, make(chan struct{}, 1)
		write := func(c *netcode.Checkpoint) {
			if err := c.WriteFile(file); err != nil {
				log.Println(err)
			}
			<-writing
		}
		rules := m.rules()
		rules.Tick = func() {
			if m.tick(); room.Time() >= due && len(writing) == 0 {
				due = room.Time() + time.Minute
				writing <- struct{}{}
				go write(room.Checkpoint())
			}
		}
		rules.Close = func() {
			writing <- struct{}{}
			write(room.Checkpoint())
		}
		return rules
	}
}

func startHost(address, file string, options netcode.ServerOptions) (*host, error) {
	options.Admit, options.AlwaysOn, options.Extensions = byName, true, []netcode.Extension{rtc.New(rtc.Options{})}
	server, err := netcode.NewServer(dig, saving(file), options)
	if err != nil {
		return nil, err
	}
	h := &host{Server: server}
	addr, err := server.Listen(address)
	if err == nil {
		h.page, err = net.Listen("tcp", addr.String())
	}
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	routes := http.NewServeMux()
	routes.Handle("/ws", server.Bridge())
	routes.Handle("/hindsight/", http.StripPrefix("/hindsight", http.FileServerFS(assets.Client())))
	routes.Handle("/", http.FileServerFS(must(fs.Sub(web, "web"))))
	go func() { _ = http.Serve(h.page, routes) }() // until Close
	return h, nil
}

func (h *host) Close() error { return errors.Join(h.Server.Close(), h.page.Close()) }

// leave hands the world on, if a player can take it, and saves it.
func (h *host) leave() {
	if err := h.HandOver(context.Background()); err != nil && !errors.Is(err, netcode.ErrNoHeir) {
		log.Println(err)
	}
	check(h.Close())
}
