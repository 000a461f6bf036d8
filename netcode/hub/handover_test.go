package hub_test

import (
	"errors"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/hub"
)

func TestAnInvitationLeadsToEachHeirUntilTheGameIsOver(t *testing.T) {
	t.Parallel()
	h := startHub(t, anyPort, hub.ServerOptions{})
	first := startHost(t, h.url, false, netcode.ServerOptions{Handover: true, Password: "sesame"})
	invitation, host := first.invitation(t), first.server
	willing := netcode.ClientOptions{Password: "sesame", Standby: func(options netcode.ServerOptions, url string) (netcode.Standby, error) {
		options.Extensions = []netcode.Extension{hub.Via(url, hub.ViaOptions{Report: func(string, error) {}})}
		return netcode.NewServer(game, func(*netcode.Room[dot, input]) netcode.Rules[dot, input] { return netcode.Rules[dot, input]{} }, options)
	}}
	follower := must(join(t, invitation, netcode.ClientOptions{Password: "sesame"}))
	var own *client // the host's
	for handovers := range 3 {
		var heir *client
		poll.Until(t, "a seat by the first invitation", func() bool {
			c, err := join(t, invitation, willing)
			heir = c
			return err == nil
		})
		poll.Until(t, "an heir", func() bool { return follower.Succession().Heir == heir.Seat().Name })
		if handovers == 2 {
			break
		}
		if own != nil {
			_ = own.Close()
		}
		if err := errors.Join(host.HandOver(t.Context()), host.Close()); err != nil {
			t.Fatal(err)
		}
		poll.Until(t, "the handover", func() bool { return follower.Succession().Handovers == handovers+1 })
		if plays(t, follower); follower.Seat().Lost > 0 {
			t.Error("the follower has lost its seat")
		}
		next := heir.Succession().Hosting.(*server)
		t.Cleanup(func() { _ = next.Close() })
		host, own = next, heir
	}
	_ = host.Close()
	poll.Until(t, "the end of all registrations", func() bool { return h.Stats().Hosts == 0 })
	_, err := join(t, invitation, netcode.ClientOptions{Password: "sesame"})
	wantError(t, err, "knows no game")
}
