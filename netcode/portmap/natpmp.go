package portmap

import (
	"net/netip"
	"strings"
	"time"

	"github.com/jackpal/gateway"
	natpmp "github.com/jackpal/go-nat-pmp"
)

// natpmpTimeout covers three tries. Routers without NAT-PMP often stay silent, and
// UPnP waits its turn meanwhile.
const natpmpTimeout = 1500 * time.Millisecond

// findNATPMP returns the default gateway, which is where NAT-PMP is asked for.
// local may be the zero address.
func findNATPMP(local netip.Addr) []router {
	ip, err := gateway.DiscoverGateway()
	if err != nil {
		return nil
	}
	return []router{natpmpRouter{natpmp.NewClientWithLocalAndTimeout(ip, local.AsSlice(), natpmpTimeout)}}
}

type natpmpRouter struct{ client *natpmp.Client }

func (r natpmpRouter) outside() (netip.Addr, error) {
	answer, err := r.client.GetExternalAddress()
	if err != nil {
		return netip.Addr{}, natpmpError(err)
	}
	return netip.AddrFrom4(answer.ExternalIPAddress), nil
}

func (r natpmpRouter) add(protocol string, port, wanted uint16) (grant, error) {
	answer, err := r.client.AddPortMappingWithDuration(strings.ToLower(protocol), int(port), int(wanted), lease)
	if err != nil {
		return grant{}, natpmpError(err)
	}
	return grant{answer.MappedExternalPort, time.Duration(answer.PortMappingLifetimeInSeconds) * time.Second}, nil
}

func (r natpmpRouter) remove(protocol string, port uint16) {
	_, _ = r.client.AddPortMapping(strings.ToLower(protocol), int(port), 0, 0)
}

// natpmpError sorts the result codes of RFC 6886, which the library gives as text alone.
func natpmpError(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "result code 3 "): // network failure
		return ErrBehindNAT
	case strings.Contains(text, "result code"):
		return ErrRefused
	}
	return ErrNoRouter
}
