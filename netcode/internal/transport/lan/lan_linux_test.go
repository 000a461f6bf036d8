package lan

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/netcode/internal/transport/handshake"
)

const lanPort = 7777

// TestSearchAcrossNamespaces puts a seeker between two hosts. The first shares
// two networks with it, and has two addresses on one of them. Each machine is
// this test again, run in a network namespace with a role.
func TestSearchAcrossNamespaces(t *testing.T) {
	switch os.Getenv("UDP_LAN_ROLE") {
	case "host":
		listen(t, fmt.Sprint(":", lanPort))
		_, _ = os.Stdin.Read(make([]byte, 1)) // until the parent is done
		return
	case "seeker":
		seek(t)
		return
	case "hermit":
		if _, err := Search(t.Context(), lanPort); err == nil {
			t.Error("a search without a network gives no reason")
		}
		return
	}
	seeker, first, second := namespace(t, "seeker"), namespace(t, "first"), namespace(t, "second")
	play := func(namespace, role string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "ip", "netns", "exec", namespace, os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "UDP_LAN_ROLE="+role)
		return cmd
	}
	run := func(cmd *exec.Cmd) {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
		}
	}
	ip := func(format string, args ...any) {
		run(exec.CommandContext(t.Context(), "ip", strings.Fields(fmt.Sprintf(format, args...))...))
	}
	run(play(seeker, "hermit"))
	for i, host := range []string{first, first, second} {
		ip("-n %s link add lan%d type veth peer name lan%[2]d netns %s", seeker, i, host)
		for end, namespace := range []string{seeker, host} {
			ip("-n %s address add 10.0.%d.%d/24 dev lan%[2]d", namespace, i, end+1)
			ip("-n %s link set lan%d up", namespace, i)
		}
	}
	ip("-n %s link set lo up", first) // or Go finds no IPv6
	ip("-n %s address add 10.0.0.3/24 dev lan0", first)
	ip("-n %s address add fd00::1/64 dev lan0 nodad", seeker)
	ip("-n %s address add fd00::2/64 dev lan0 nodad", first)
	ip("-n %s address add fd00::3/64 dev lan0 nodad", first)
	for _, namespace := range []string{first, second} {
		host := play(namespace, "host")
		if _, err := host.StdinPipe(); err != nil {
			t.Fatal(err)
		}
		if err := host.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = host.Wait() })
	}
	run(play(seeker, "seeker"))
}

func seek(t *testing.T) {
	var found []Found
	poll.Until(t, "both hosts", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		var err error
		if found, err = Search(ctx, lanPort); err != nil {
			t.Fatal(err)
		}
		return len(found) >= 2
	})
	second := netip.MustParseAddrPort("10.0.2.2:7777")
	if len(found) != 2 || (found[0].Addr == second) == (found[1].Addr == second) {
		t.Fatalf("found %+v", found)
	}
	for _, addr := range []string{found[0].Addr.String(), found[1].Addr.String(), "10.0.0.3:7777", "[fd00::2]:7777", "[fd00::3]:7777"} {
		// A connected socket hears only the address that it sends to.
		c, err := new(net.Dialer).DialContext(t.Context(), "udp", addr)
		if err != nil {
			t.Fatal(err)
		}
		poll.Until(t, "an answer from "+addr, func() bool {
			_, _ = c.Write(handshake.Packet{Kind: handshake.Knock}.Marshal())
			_ = c.SetReadDeadline(time.Now().Add(searchEvery))
			_, err := c.Read(make([]byte, handshake.RequestSize))
			return err == nil
		})
		_ = c.Close()
	}
}

// namespace makes a network namespace that lasts until the end of the test.
func namespace(t *testing.T, name string) string {
	name = fmt.Sprintf("hindsight-udp-%d-%s", os.Getpid(), name)
	if out, err := exec.CommandContext(t.Context(), "ip", "netns", "add", name).CombinedOutput(); err != nil {
		giveUp := t.Skipf
		if os.Getenv("CI") != "" {
			giveUp = t.Fatalf
		}
		giveUp("network namespaces need root and iproute2: %v %s", err, out)
	}
	t.Cleanup(func() { _ = exec.CommandContext(context.Background(), "ip", "netns", "delete", name).Run() })
	return name
}
