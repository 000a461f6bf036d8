package portmap

import (
	"bytes"
	"context"
	"encoding/xml"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/huin/goupnp"
	igd "github.com/huin/goupnp/dcps/internetgateway2"
	"github.com/huin/goupnp/httpu"
	"github.com/huin/goupnp/ssdp"
)

const (
	// searchTarget finds gateways of version 2 as well, which must answer to it.
	searchTarget = "urn:schemas-upnp-org:device:InternetGatewayDevice:1"
	// searchTime is how long answers are collected, and searchSends how often the question goes out.
	searchTime, searchSends = 2 * time.Second, 3
	// maxRouters bounds the time spent on what the LAN claims to have.
	maxRouters = 4
	// maxDocument bounds a router's description or answer. A real one has a few kB.
	maxDocument = 1 << 20
)

// findUPnP searches by multicast from local, or from each of this machine's addresses if that is
// the zero one. Each search stands alone, since a VPN's interface may refuse multicast.
func findUPnP(ctx context.Context, local netip.Addr) []router {
	addrs := []netip.Addr{local}
	if !local.IsValid() {
		addrs = multicastAddrs()
	}
	found := make([][]router, len(addrs))
	var searches sync.WaitGroup
	for i, addr := range addrs {
		searches.Go(func() { found[i] = searchFrom(ctx, addr.String()) })
	}
	searches.Wait()
	routers := slices.Concat(found...)
	return routers[:min(len(routers), maxRouters)]
}

// multicastAddrs returns the IPv4 addresses from which a search can leave this machine.
func multicastAddrs() (addrs []netip.Addr) {
	interfaces, _ := net.Interfaces() // an error means none
	for _, i := range interfaces {
		if i.Flags&(net.FlagUp|net.FlagMulticast|net.FlagLoopback) != net.FlagUp|net.FlagMulticast {
			continue
		}
		prefixes, _ := i.Addrs()
		for _, text := range prefixes {
			if prefix, err := netip.ParsePrefix(text.String()); err == nil && prefix.Addr().Is4() {
				addrs = append(addrs, prefix.Addr())
			}
		}
	}
	return addrs
}

// searchFrom returns the routers that answer a search from one address.
func searchFrom(ctx context.Context, client string) (routers []router) {
	socket, err := httpu.NewHTTPUClientAddr(client)
	if err != nil {
		return nil
	}
	defer socket.Close()
	searching, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	answers, _ := ssdp.RawSearch(searching, socket, searchTarget, searchSends) //nolint:bodyclose // they come from datagrams
	for _, answer := range answers[:min(len(answers), maxRouters)] {
		location, err := answer.Location()
		if err != nil {
			continue
		}
		root, err := describe(ctx, location)
		if err != nil {
			continue
		}
		// Each fails if the device lacks that service.
		ip2, _ := igd.NewWANIPConnection2ClientsFromRootDevice(root, location)
		ip1, _ := igd.NewWANIPConnection1ClientsFromRootDevice(root, location)
		ppp, _ := igd.NewWANPPPConnection1ClientsFromRootDevice(root, location)
		routers = slices.Concat(routers, routersOf(ip2, client), routersOf(ip1, client), routersOf(ppp, client))
	}
	return routers
}

// service is a connection as goupnp makes it.
type service interface {
	connection
	GetServiceClient() *goupnp.ServiceClient
}

func routersOf[S service](services []S, client string) (routers []router) {
	for _, s := range services {
		s.GetServiceClient().SOAPClient.HTTPClient = *lanClient
		routers = append(routers, upnpRouter{s, client})
	}
	return routers
}

// describe fetches a device's description. goupnp would use the program's default HTTP client for that.
func describe(ctx context.Context, location *url.URL) (*goupnp.RootDevice, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := lanClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	root, decoder := new(goupnp.RootDevice), xml.NewDecoder(response.Body)
	decoder.DefaultSpace = goupnp.DeviceXMLNamespace
	if err := decoder.Decode(root); err != nil {
		return nil, err
	}
	base, err := location.Parse(root.URLBaseStr)
	if err == nil {
		root.SetURLBase(base)
	}
	return root, err
}

// lanClient talks to routers. It takes no proxy, whatever the environment says.
var lanClient = &http.Client{Timeout: callTimeout, Transport: asciiXML{&http.Transport{DisableKeepAlives: true}}}

// asciiXML makes each response UTF-8, whatever encoding it declares or has. All that we read of
// one is ASCII, so a letter in the router's name may be lost.
type asciiXML struct{ http.RoundTripper }

var xmlDeclaration = regexp.MustCompile(`<\?xml[^>]*\?>`)

func (t asciiXML) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxDocument))
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(bytes.ToValidUTF8(xmlDeclaration.ReplaceAll(body, nil), nil)))
	return response, nil
}
