package simtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
)

func TestAdmitGivesAnIdentityThatOutlivesTheConnection(t *testing.T) {
	var asked int
	var identities []string
	note := func(p *seat) { identities = append(identities, fmt.Sprint(p.Name(), p.Identity())) }
	n := startWith(t, with(func(_ *room, rules *rules) { rules.Join, rules.Back = note, note }), netcode.ServerOptions{
		Rooms: 2,
		Admit: func(_ context.Context, r *netcode.JoinRequest) (any, error) {
			asked++
			r.Name, r.Room = r.Name+"\n the Bold ", "2"
			return []string{r.Data, r.Transport}, nil
		},
	})
	p := n.Join(netcode.ClientOptions{Name: "Ann", JoinData: "archer"})
	n.Run(time.Second)
	if want := (netcode.Seat{Room: "2", Name: "Ann the Bold"}); p.Seat() != want {
		t.Errorf("the seat is %+v", p.Seat())
	}
	outage(t, n, p, 3*time.Second)
	n.Run(5 * time.Second)
	if asked != 1 || !p.Seat().Resumed || len(identities) < 2 || identities[1] != "Ann the Bold[archer memory]" {
		t.Errorf("asked %d times; the seat is %+v; the rules saw %q", asked, p.Seat(), identities)
	}
}

func TestRefusalByAdmitIsReadByThePlayerAndKeepsJoinDataOutOfLogsAndRecordings(t *testing.T) {
	const secret = "s3cret"
	var log, recording bytes.Buffer
	n := startWith(t, glider, netcode.ServerOptions{
		Logger: slog.New(slog.NewTextHandler(&log, nil)),
		Admit: func(_ context.Context, r *netcode.JoinRequest) (any, error) {
			switch r.Name {
			case "refused":
				return nil, fmt.Errorf("the token\x1b %s has expired", r.Data)
			case "fatal":
				panic("oh no")
			}
			return r.Data, nil
		},
	})
	refused := n.Join(netcode.ClientOptions{Name: "refused", JoinData: secret})
	fatal := n.Join(netcode.ClientOptions{Name: "fatal", JoinData: secret})
	fine := n.Join(netcode.ClientOptions{JoinData: secret, Record: &recording})
	n.Run(2 * time.Second)
	wantEnded(t, refused, netcode.ErrDenied, "the token s3cret has expired")
	wantEnded(t, fatal, netcode.ErrDenied, "a fault in the game")
	if fine.Last.State != netcode.Playing || fine.Close() != nil || n.Server.Stats().Refusals["denied"] != 2 {
		t.Errorf("the third player has %v; %+v", fine.Err(), n.Server.Stats())
	}
	if text := log.String() + recording.String(); strings.Contains(text, secret) || !strings.Contains(text, "oh no") || recording.Len() == 0 {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestAdmitThatHangsRefusesThatPlayerAlone(t *testing.T) {
	release := make(chan struct{})
	var hanging atomic.Bool
	_, addresses := listen(t, netcode.ServerOptions{Admit: func(_ context.Context, r *netcode.JoinRequest) (any, error) {
		if r.Data == "hang" {
			hanging.Store(true)
			<-release
		}
		return nil, nil
	}})
	defer close(release)
	stuck, err := netcode.Dial(game, addresses["KCP"], netcode.ClientOptions{JoinData: "hang"})
	if err != nil {
		t.Fatal(err)
	}
	poll.Until(t, "the hook hangs", hanging.Load)
	if _, err := dial(t, game, addresses["KCP"], netcode.ClientOptions{}); err != nil {
		t.Errorf("another player got %v", err)
	}
	// On a slow machine the client's own patience may end first.
	if err := stuck.Wait(t.Context()); !errors.Is(err, netcode.ErrBusy) && !errors.Is(err, netcode.ErrNoAnswer) {
		t.Errorf("got %v", err)
	}
}

func TestAdmitSeesWhoAsksOnEachTransport(t *testing.T) {
	_, addresses := listen(t, netcode.ServerOptions{Admit: func(_ context.Context, r *netcode.JoinRequest) (any, error) {
		return nil, errors.New(fmt.Sprint(r.Addr, " ", r.Transport, " ", r.Name, " ", r.Room, " ", r.Data, " ", r.Query.Get("team")))
	}})
	for address, want := range map[string]string{
		addresses["KCP"]: "127.0.0.1 udp Ann 1 <é>",
		addresses["WebSocket"] + "/?team=red+one": "127.0.0.1 websocket Ann 1 token red one",
	} {
		if _, err := dial(t, game, address, netcode.ClientOptions{Name: "Ann", Room: "1", JoinData: strings.Split(want, " ")[4]}); err == nil || err.Error() != want {
			t.Errorf("the hook saw %q; want %q", err, want)
		}
	}
}

func TestJoinDataThatCannotTravelIsRefusedAtOnce(t *testing.T) {
	n := start(t, glider)
	for data, advice := range map[string]string{"\xff": "UTF-8", strings.Repeat("x", 2049): "2048", strings.Repeat("<", 400): "2048"} {
		if _, err := n.Server.Join(netcode.ClientOptions{JoinData: data}); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v; want %q", err, advice)
		}
	}
	p := n.Join(netcode.ClientOptions{Name: strings.Repeat("<", 32), JoinData: strings.Repeat("x", 2048)})
	if n.Run(time.Second); p.Last.State != netcode.Playing {
		t.Errorf("the longest join data got %v", p.Err())
	}
}
