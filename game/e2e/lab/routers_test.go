//go:build lab && linux

package lab_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"example.com/hindsight/debug/poll"
	"example.com/hindsight/game/e2e/lab"
)

// These tests play routers with the quirks of real ones, which miniupnpd does not have.

// mockRouter stands on a home's LAN at 192.168.1.1.
type mockRouter struct {
	encoding     string // that its XML declares
	leaseFault   int    // its answer to any lease but a permanent one, or 0
	outsidePort  uint16 // the only one that it grants by NAT-PMP
	silentRounds int    // renewals by NAT-PMP that it does not hear

	mu                      sync.Mutex
	added, removed, unheard int
}

const mockOutside = "198.51.100.7"

func (r *mockRouter) counts() (added, removed int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.added, r.removed
}

// answer passes each datagram of conn to reply, and sends back what that returns.
func answer(t *testing.T, conn net.PacketConn, reply func([]byte) []byte) {
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for b := make([]byte, 2048); ; {
			n, from, err := conn.ReadFrom(b)
			if err != nil {
				return
			}
			if text := reply(b[:n]); text != nil {
				_, _ = conn.WriteTo(text, from)
			}
		}
	}()
}

func (r *mockRouter) serveUPnP(t *testing.T, home *lab.Home) error {
	return home.Router.Do(func() error {
		lan, err := net.InterfaceByName("lan")
		if err != nil {
			return err
		}
		searches, err := net.ListenMulticastUDP("udp4", lan, &net.UDPAddr{IP: net.IPv4(239, 255, 255, 250), Port: 1900})
		if err != nil {
			return err
		}
		answer(t, searches, func([]byte) []byte {
			return []byte("HTTP/1.1 200 OK\r\nST: urn:schemas-upnp-org:device:InternetGatewayDevice:1\r\n" +
				"USN: uuid:mock\r\nLOCATION: http://192.168.1.1:5000/root.xml\r\n\r\n")
		})
		listener, err := net.Listen("tcp", "192.168.1.1:5000")
		if err == nil {
			t.Cleanup(func() { _ = listener.Close() })
			go func() { _ = http.Serve(listener, r) }()
		}
		return err
	})
}

func (r *mockRouter) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := map[string]string{"UTF-8": "Bo\u00eete", "ISO-8859-1": "Bo\xeete"}[r.encoding]
	send := func(text string) { _, _ = fmt.Fprintf(w, `<?xml version="1.0" encoding="%s"?>%s`, r.encoding, text) }
	soap := func(body string) {
		send(`<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + body + `</s:Body></s:Envelope>`)
	}
	body, _ := io.ReadAll(request.Body)
	switch has := func(text string) bool { return strings.Contains(string(body), text) }; {
	case request.Method == http.MethodGet:
		send(`<root xmlns="urn:schemas-upnp-org:device-1-0"><device><friendlyName>` + name + `</friendlyName><serviceList><service>` +
			`<serviceType>urn:schemas-upnp-org:service:WANIPConnection:1</serviceType><controlURL>/control</controlURL>` +
			`</service></serviceList></device></root>`)
	case has("GetExternalIPAddress"):
		soap(`<Response><NewExternalIPAddress>` + mockOutside + `</NewExternalIPAddress></Response>`)
	case has("DeletePortMapping"):
		r.removed++
		soap(`<Response/>`)
	case r.leaseFault != 0 && !has("<NewLeaseDuration>0<"):
		w.WriteHeader(http.StatusInternalServerError)
		soap(fmt.Sprintf(`<s:Fault><detail><UPnPError><errorCode>%d</errorCode></UPnPError></detail></s:Fault>`, r.leaseFault))
	default:
		r.added++
		soap(`<Response/>`)
	}
}

func (r *mockRouter) serveNATPMP(t *testing.T, home *lab.Home) error {
	return home.Router.Do(func() error {
		conn, err := net.ListenPacket("udp4", "192.168.1.1:5351")
		if err == nil {
			answer(t, conn, r.replyNATPMP)
		}
		return err
	})
}

// replyNATPMP follows RFC 6886, and grants leases of 14 s.
func (r *mockRouter) replyNATPMP(request []byte) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	const sendsPerRound = 3 // a client repeats its question so often before it gives up
	reply, be := []byte{0, 128 + request[1], 0, 0, 0, 0, 0, 1}, binary.BigEndian
	switch {
	case r.added >= 2 && r.unheard < sendsPerRound*r.silentRounds:
		r.unheard++
		return nil
	case request[1] == 0:
		return append(reply, net.ParseIP(mockOutside).To4()...)
	case be.Uint32(request[8:]) == 0:
		r.removed++
		return append(append(reply, request[4:6]...), 0, 0, 0, 0, 0, 0)
	}
	r.added++
	return be.AppendUint32(be.AppendUint16(append(reply, request[4:6]...), r.outsidePort), 14)
}

func TestOpenForwardsDespiteARoutersQuirks(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://127.0.0.1:9") // nothing listens there, and no request for the router may go there
	for name, r := range map[string]*mockRouter{
		"a proxy is set":                       {encoding: "UTF-8"},
		"a second interface refuses multicast": {encoding: "UTF-8"},
		"its XML is ISO-8859-1":                {encoding: "ISO-8859-1"},
		"it answers a lease with 402":          {encoding: "UTF-8", leaseFault: 402},
		"NAT-PMP grants another port":          {outsidePort: 50123},
		"a renewal goes unanswered":            {outsidePort: 7777, silentRounds: 1},
	} {
		t.Run(name, func(t *testing.T) {
			l := lab.New(t)
			home := l.Internet().Home(lab.Cone, lab.Conditions{})
			machine, want := home.Machine(), mockOutside
			if r.outsidePort == 0 {
				l.Check(r.serveUPnP(t, home))
			} else {
				l.Check(r.serveNATPMP(t, home))
			}
			if r.outsidePort > 7777 {
				want += fmt.Sprint(":", r.outsidePort)
			}
			if strings.Contains(name, "second interface") {
				machine.Run("sh", "-ec", `ip link add vpn type veth peer name far; ip link set far up; ip link set vpn up
					ip addr add 10.8.0.2/24 dev vpn
					nft add table vpn; nft 'add chain vpn out { type filter hook output priority 0; }'
					nft add rule vpn out ip saddr 10.8.0.2 drop`)
			}

			host := machine.Host(l.Game(), "-headless", "-scene", "bounce", "-open")
			awaitLog(l, host.Process, `From the internet: +game -join `+regexp.QuoteMeta(want)+` `)
			poll.Until(t, "the mapping and its renewals", func() bool { added, _ := r.counts(); return added >= 2+2*r.silentRounds })
			if _, removed := r.counts(); removed != 0 || strings.Contains(host.Stderr(), "Not open") {
				t.Errorf("%d mappings were removed in mid-game:\n%s", removed, host.Stderr())
			}
			l.Check(host.Stop())
			if _, removed := r.counts(); removed != 2 {
				t.Errorf("%d of 2 mappings were given back", removed)
			}
		})
	}
}
