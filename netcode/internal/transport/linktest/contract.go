package linktest

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/link"
	"example.com/hindsight/netcode/internal/wire"
)

// Contract tests what package link promises. host starts a host behind lobby,
// until the end of the test, and returns its dialer.
func Contract(t *testing.T, host func(t *testing.T, lobby link.Lobby) link.Dialer) {
	for name, test := range map[string]func(*testing.T, *Lobby, link.Dialer){
		"the largest datagram crosses each way":      largestDatagramCrosses,
		"messages arrive once and in order":          MessagesArriveOnceAndInOrder,
		"messages wait for the connection":           messagesWait,
		"the client's goodbye outlives Close":        goodbye(false),
		"the host's goodbye outlives Close":          goodbye(true),
		"an oversized command is refused with a bye": oversizedCommand,
		"an oversized event ends the client's link":  oversizedEvent,
		"a full backlog ends the link":               fullBacklog,
	} {
		t.Run(name, func(t *testing.T) {
			lobby := new(Lobby)
			test(t, lobby, host(t, lobby))
		})
	}
}

// Text returns n letters that depend on seed alone.
func Text(seed, n int) []byte {
	dice := rand.New(rand.NewPCG(uint64(seed), 0))
	b := make([]byte, n)
	for i := range b {
		b[i] = 'a' + byte(dice.IntN(26))
	}
	return b
}

func largestDatagramCrosses(t *testing.T, lobby *Lobby, dial link.Dialer) {
	client, host := lobby.Connect(t, dial)
	want := Text(1, wire.MaxDatagram)
	for from, to := range map[*End]*End{client: host, host: client} {
		poll.Until(t, "the datagram", func() bool {
			from.SendDatagram(want)
			return slices.ContainsFunc(to.Datagrams(), func(b []byte) bool { return bytes.Equal(b, want) })
		})
	}
}

// MessagesArriveOnceAndInOrder sends messages of all sizes each way at once.
func MessagesArriveOnceAndInOrder(t *testing.T, lobby *Lobby, dial link.Dialer) {
	client, host := lobby.Connect(t, dial)
	dice := rand.New(rand.NewPCG(1, 2))
	sent := map[*End][][]byte{}
	send := func(from *End, size int) {
		b := Text(dice.Int(), size)
		sent[from] = append(sent[from], bytes.Clone(b))
		from.SendMessage(b)
		clear(b) // the link may not keep it
	}
	for i := range 200 {
		send(client, 1+dice.IntN(1<<dice.IntN(13)))
		send(host, 1+dice.IntN(1<<dice.IntN(13)))
		if i == 100 {
			send(client, wire.MaxCommand)
			send(host, wire.MaxEvent)
		}
	}
	for from, to := range map[*End]*End{client: host, host: client} {
		if got := to.AwaitMessages(t, len(sent[from])); !slices.EqualFunc(got, sent[from], bytes.Equal) {
			t.Errorf("the %d messages that arrived are not the %d that were sent", len(got), len(sent[from]))
		}
	}
}

func messagesWait(t *testing.T, lobby *Lobby, dial link.Dialer) {
	Dial(t, dial).SendMessage([]byte("hello"))
	poll.Until(t, "a connection", func() bool { return len(lobby.Ends()) > 0 })
	if got := lobby.Ends()[0].AwaitMessages(t, 1)[0]; string(got) != "hello" {
		t.Errorf("got %q", got)
	}
}

func goodbye(byHost bool) func(*testing.T, *Lobby, link.Dialer) {
	return func(t *testing.T, lobby *Lobby, dial link.Dialer) {
		leaver, stayer := lobby.Connect(t, dial)
		if byHost {
			leaver, stayer = stayer, leaver
		}
		leaver.SendMessage([]byte("bye"))
		leaver.Close()
		leaver.SendMessage([]byte("too late"))
		leaver.AwaitDone(t)
		if got := stayer.AwaitMessages(t, 1); len(got) != 1 || string(got[0]) != "bye" {
			t.Errorf("got %q", got)
		}
		if errs := leaver.Errors(); len(errs) > 0 {
			t.Errorf("the end that closed was told %v", errs)
		}
	}
}

func oversizedCommand(t *testing.T, lobby *Lobby, dial link.Dialer) {
	client, host := lobby.Connect(t, dial)
	client.SendMessage(Text(1, wire.MaxCommand+1))
	_ = host.AwaitRefusal(t, wire.CodeProtocol)
	client.AwaitBye(t, wire.CodeProtocol)
	host.AwaitDone(t)
	if len(host.Messages()) > 0 {
		t.Error("the message was delivered")
	}
}

func oversizedEvent(t *testing.T, lobby *Lobby, dial link.Dialer) {
	client, host := lobby.Connect(t, dial)
	host.SendMessage(Text(1, wire.MaxEvent+1))
	_ = client.AwaitRefusal(t, wire.CodeProtocol)
}

func fullBacklog(t *testing.T, lobby *Lobby, dial link.Dialer) {
	_, host := lobby.Connect(t, dial)
	host.SendMessage(make([]byte, 16*wire.MaxEvent))
	if err := host.AwaitClosed(t); !errors.Is(err, link.ErrBacklog) {
		t.Errorf("the link ended with %v", err)
	}
}
