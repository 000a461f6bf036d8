package portmap

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/huin/goupnp/soap"
)

// Error codes of AddPortMapping.
const (
	conflictInMappingEntry      = 718
	conflictWithOtherMechanisms = 729
)

// connection is what the three kinds of WAN connection service have in common.
type connection interface {
	GetExternalIPAddressCtx(ctx context.Context) (string, error)
	AddPortMappingCtx(ctx context.Context, remoteHost string, outsidePort uint16, protocol string,
		insidePort uint16, client string, enabled bool, description string, seconds uint32) error
	DeletePortMappingCtx(ctx context.Context, remoteHost string, outsidePort uint16, protocol string) error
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

// add always asks for the local port's number, and gets that or nothing.
func (r upnpRouter) add(protocol string, port, _ uint16) (grant, error) {
	add := func(seconds uint32) error {
		ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
		defer cancel()
		return upnpError(r.AddPortMappingCtx(ctx, "", port, protocol, port, r.client, true, "Game host", seconds))
	}
	err := add(uint32(lease / time.Second))
	if errors.Is(err, ErrRefused) {
		// A router that has only permanent leases should say so by code 725, but many give another.
		err = add(0)
	}
	return grant{port, lease}, err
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
