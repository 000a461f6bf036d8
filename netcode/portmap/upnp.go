package portmap

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/huin/goupnp"
	igd "github.com/huin/goupnp/dcps/internetgateway2"
	"github.com/huin/goupnp/soap"
)

const (
	// searchTarget finds gateways of version 2 as well, which must answer to it.
	searchTarget = "urn:schemas-upnp-org:device:InternetGatewayDevice:1"
	// searchTimeout is the library's 2 s for answers, and time to fetch their descriptions.
	searchTimeout = 2*time.Second + callTimeout
	// maxRouters bounds the time spent on what the LAN claims to have.
	maxRouters = 4

	// Error codes of AddPortMapping.
	conflictInMappingEntry       = 718
	onlyPermanentLeasesSupported = 725
	conflictWithOtherMechanisms  = 729
)

// connection is what the three kinds of WAN connection service have in common.
type connection interface {
	GetExternalIPAddressCtx(ctx context.Context) (string, error)
	AddPortMappingCtx(ctx context.Context, remoteHost string, outsidePort uint16, protocol string,
		insidePort uint16, client string, enabled bool, description string, seconds uint32) error
	DeletePortMappingCtx(ctx context.Context, remoteHost string, outsidePort uint16, protocol string) error
}

// findUPnP searches the LAN by multicast. Unless local is the zero address, only
// the routers on its network count.
func findUPnP(ctx context.Context, local netip.Addr) (routers []router) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	devices, _ := goupnp.DiscoverDevicesCtx(ctx, searchTarget) // an error means none
	for _, d := range devices {
		client := d.LocalAddr.String()
		if d.Err != nil || d.LocalAddr == nil || local.IsValid() && client != local.String() {
			continue
		}
		// Each fails if the device lacks that service.
		ip2, _ := igd.NewWANIPConnection2ClientsFromRootDevice(d.Root, d.Location)
		ip1, _ := igd.NewWANIPConnection1ClientsFromRootDevice(d.Root, d.Location)
		ppp, _ := igd.NewWANPPPConnection1ClientsFromRootDevice(d.Root, d.Location)
		routers = appendRouters(appendRouters(appendRouters(routers, ip2, client), ip1, client), ppp, client)
	}
	return routers[:min(len(routers), maxRouters)]
}

func appendRouters[C connection](routers []router, connections []C, client string) []router {
	for _, c := range connections {
		routers = append(routers, upnpRouter{c, client})
	}
	return routers
}

type upnpRouter struct {
	connection
	client string // this machine's address on the router's LAN
}

func (r upnpRouter) outside() (netip.Addr, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	text, err := r.GetExternalIPAddressCtx(ctx)
	addr, _ := netip.ParseAddr(text) // empty if the router has none, or a private one
	return addr, upnpError(err)
}

func (r upnpRouter) add(protocol string, port uint16) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	add := func(seconds uint32) error {
		return r.AddPortMappingCtx(ctx, "", port, protocol, port, r.client, true, "Game host", seconds)
	}
	err := add(uint32(lease / time.Second))
	if code, _ := faultCode(err); code == onlyPermanentLeasesSupported {
		err = add(0)
	}
	return lease, upnpError(err)
}

func (r upnpRouter) remove(protocol string, port uint16) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	_ = r.DeletePortMappingCtx(ctx, "", port, protocol)
}

func upnpError(err error) error {
	switch code, answered := faultCode(err); {
	case err == nil:
		return nil
	case code == conflictInMappingEntry, code == conflictWithOtherMechanisms:
		return ErrTaken
	case answered:
		return ErrRefused
	}
	return ErrNoRouter
}

// faultCode returns the code of an error that the router sent.
func faultCode(err error) (code int, ok bool) {
	if fault, ok := errors.AsType[*soap.SOAPFaultError](err); ok {
		return fault.Detail.UPnPError.Errorcode, true
	}
	return 0, false
}
