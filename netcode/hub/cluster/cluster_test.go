package cluster

import (
	"bufio"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/hub/internal/signal"
	"example.com/hindsight/netcode/internal/transport/invite"
)

// The tests with a real nats-server are in package hub's cluster_test.go.

const code invite.Code = "7K3M-9XPD-4RTW-W"

func offline(t testing.TB) *directory {
	d := &directory{id: "ME", ctx: t.Context(), heard: map[registration]*remoteHost{}, remote: map[invite.Code]*remoteHost{}}
	d.connected.Store(true)
	return d
}

func TestAHostThatHasMovedIsSoughtAtItsNewHub(t *testing.T) {
	d := offline(t)
	for i, step := range []struct {
		hub  string
		gone bool
		want string
	}{
		{"OLD", false, "OLD"},
		{"NEW", false, "NEW"},
		{"OLD", false, "NEW"}, // it has not yet noticed that its connection is dead
		{"OLD", true, "NEW"},
	} {
		data, _ := json.Marshal(announcement{Hub: step.hub, Listing: signal.Listing{Code: code}, Gone: step.gone})
		d.hear(&nats.Msg{Data: data})
		if host := d.remote[code]; host == nil || host.hub != step.want {
			t.Fatalf("step %d: the host is %+v, and should be at %s", i, host, step.want)
		}
	}
	heard := d.remote[code].heard
	if d.forget(heard.Add(forgetAfter)); d.RemoteHosts() != 1 {
		t.Error("it was forgotten too soon")
	}
	if d.forget(heard.Add(forgetAfter + time.Second)); len(d.heard)+len(d.remote) != 0 {
		t.Error("it was not forgotten")
	}
}

func FuzzMessages(f *testing.F) {
	f.Add(toHost, `{"from":"A","session":1,"code":"7K3M-9XPD-4RTW-W","message":{"start":{}}}`)
	f.Add(toPlayer, `{"from":"A","session":1,"message":{"bye":{}}}`)
	f.Add(undelivered+"1", `{"hub":"A","listing":{"code":"7k3m9xpd4rtw"},"load":{"rooms":[{}]}}`)
	f.Add("", `{"hub":"A.>","listing":{"code":"7K3M-9XPD-4RTW-W"}}`)
	f.Fuzz(func(t *testing.T, kind, data string) {
		d := offline(t)
		d.hear(&nats.Msg{Data: []byte(data)})
		for host := range d.All {
			if !validID(host.(*remoteHost).hub) {
				t.Error("a hub's id is not fit for a subject")
			}
			host.Open(signal.Start{}, func(signal.Message) {})
		}
		d.deliver(&nats.Msg{Subject: subjectHub + d.id + kind, Data: []byte(data)})
	})
}

func TestAnErrorThatTheClientDoesNotKnowIsLoggedAndOutlasted(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	var accepted atomic.Int64
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			first := accepted.Add(1) == 1
			go func() {
				defer conn.Close()
				_, _ = io.WriteString(conn, `INFO {"proto":1,"max_payload":1048576,"headers":true}`+"\r\n")
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					if lines.Text() == "PING" {
						_, _ = io.WriteString(conn, "PONG\r\n")
					} else if first && strings.HasPrefix(lines.Text(), "PUB") {
						_, _ = io.WriteString(conn, "-ERR 'Something New'\r\n")
					}
				}
			}()
		}
	}()
	var log strings.Builder
	d, err := connect(listener.Addr().String(), slog.New(slog.NewTextHandler(&log, nil)), nil)
	if err != nil {
		t.Fatal(err)
	}
	poll.Until(t, "a second connection", func() bool { return accepted.Load() > 1 && d.Connected() })
	if d.Close(); !strings.Contains(log.String(), "Something New") {
		t.Errorf("the log is:\n%s", log.String())
	}
}
