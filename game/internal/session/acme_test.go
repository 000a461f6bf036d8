package session

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"
)

// loopbackDNS starts a name server for which every name is 127.0.0.1, and returns its address.
func loopbackDNS(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		answer := new(dns.Msg).SetReply(query)
		if q := query.Question[0]; q.Qtype == dns.TypeA {
			answer.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: q.Name, Rrtype: q.Qtype, Class: q.Qclass}, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(answer)
	})}
	go func() { _ = server.ActivateAndServe() }()
	t.Cleanup(func() { _ = server.Shutdown() })
	return listener.Addr().String()
}

func TestAHubGetsItsOwnCertificateAndKeepsIt(t *testing.T) {
	t.Setenv("PEBBLE_VA_NOSLEEP", "1")
	t.Setenv("PEBBLE_WFE_NONCEREJECT", "0")
	authority := httptest.NewUnstartedServer(nil)
	defer authority.Close()
	options := HubOptions{Listen: "127.0.0.1:0", TLS: TLS{
		Name: "hub.test", Directory: "https://" + authority.Listener.Addr().String() + wfe.DirectoryPath, Cache: t.TempDir(),
		client: &http.Client{},
	}}
	hub, err := StartHub(options)
	check(t, err)
	defer func() { check(t, hub.Close()) }()

	quiet, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	issuer := ca.New(quiet, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	validator := va.New(quiet, 0, int(hub.Addr().Port()), false, loopbackDNS(t), store)
	pebble := wfe.New(quiet, store, validator, issuer, []string{"pebble.test"}, false, false, 1, 1)
	authority.Config.Handler = pebble.Handler()
	authority.StartTLS()
	options.TLS.client.Transport = authority.Client().Transport

	roots := x509.NewCertPool()
	roots.AddCert(issuer.GetRootCert(0).Cert)
	ready := func() {
		t.Helper()
		client := &http.Client{Timeout: patience, Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true,
			DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, hub.Addr().String())
			},
		}}
		response, err := client.Get(hub.URL() + "readyz")
		check(t, err)
		if check(t, response.Body.Close()); response.StatusCode != http.StatusOK {
			t.Error(response.Status)
		}
	}
	ready()

	authority.Close()
	check(t, hub.Close())
	hub, err = StartHub(options)
	check(t, err)
	ready()
}
