package portmap

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huin/goupnp/soap"
)

// These tests send nothing. Real routers are in game/e2e/lab.

// fakeRouter is a UPnP connection service.
type fakeRouter struct {
	mu        sync.Mutex
	address   string
	faults    map[string]int // by protocol
	permanent bool           // it takes no lease but 0
	deafFor   int            // searches that do not reach it
	expires   map[string]time.Time
	removed   []string
}

func newRouter(address string) *fakeRouter {
	return &fakeRouter{address: address, faults: map[string]int{}, expires: map[string]time.Time{}}
}

func fault(code int) error {
	var err soap.SOAPFaultError
	err.Detail.UPnPError.Errorcode = code
	return &err
}

func (r *fakeRouter) GetExternalIPAddressCtx(context.Context) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.address, nil
}

func (r *fakeRouter) AddPortMappingCtx(_ context.Context, _ string, _ uint16, protocol string, _ uint16, _ string, _ bool, _ string, seconds uint32) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.faults[protocol] != 0:
		return fault(r.faults[protocol])
	case r.permanent && seconds != 0:
		return fault(725)
	case seconds == 0:
		seconds = 1 << 30
	}
	r.expires[protocol] = time.Now().Add(time.Duration(seconds) * time.Second)
	return nil
}

func (r *fakeRouter) DeletePortMappingCtx(_ context.Context, _ string, _ uint16, protocol string) error {
	r.change(func() {
		delete(r.expires, protocol)
		r.removed = append(r.removed, protocol)
	})
	return nil
}

func (r *fakeRouter) change(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *fakeRouter) missesSearch() bool {
	r.deafFor--
	return r.deafFor >= 0
}

// open counts the mappings in force.
func (r *fakeRouter) open() (n int) {
	r.change(func() {
		for _, at := range r.expires {
			if at.After(time.Now()) {
				n++
			}
		}
	})
	return n
}

// forward runs a forwarder during meanwhile, and returns what it reported.
func forward(meanwhile func(), routers ...*fakeRouter) (reports []string) {
	f := forwarder{port: 7777, finders: []finder{func(context.Context) (found []router) {
		for _, r := range routers {
			if !r.missesSearch() {
				found = append(found, upnpRouter{r, "192.168.1.2"})
			}
		}
		return found
	}}}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		f.run(ctx, func(outside netip.AddrPort, err error) {
			if err != nil {
				reports = append(reports, err.Error())
			} else {
				reports = append(reports, fmt.Sprint(outside))
			}
		})
	})
	synctest.Wait()
	meanwhile()
	cancel()
	running.Wait()
	return reports
}

func TestTheLeaseIsRenewedAndThePortsAreGivenBack(t *testing.T) {
	for _, permanent := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			r := newRouter("198.51.100.7")
			r.permanent = permanent
			reports := forward(func() {
				for second := range 3600 {
					if time.Sleep(time.Second); r.open() != 2 {
						t.Errorf("after %d s, %d mappings are open", second, r.open())
						return
					}
				}
			}, r)
			if !slices.Equal(reports, []string{"198.51.100.7:7777"}) || r.open() != 0 {
				t.Errorf("it reported %q, and left %d mappings", reports, r.open())
			}
		})
	}
}

func TestEachFailureIsReportedOnceAndLeavesNothingOpen(t *testing.T) {
	for _, c := range []struct {
		address  string
		tcpFault int
		want     error
	}{
		{"198.51.100.7", 606, ErrRefused}, {"198.51.100.7", conflictInMappingEntry, ErrTaken},
		{"192.168.0.2", 0, ErrBehindNAT}, {"100.70.1.2", 0, ErrBehindNAT}, {"0.0.0.0", 0, ErrBehindNAT}, {"", 0, ErrBehindNAT},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRouter(c.address)
			r.faults["TCP"] = c.tcpFault
			reports := forward(func() {
				if time.Sleep(time.Hour + time.Second); r.open() != 0 {
					t.Errorf("%+v: half of the port stays open", c)
				}
			}, r)
			if !slices.Equal(reports, []string{c.want.Error()}) || slices.Contains(r.removed, "TCP") {
				t.Errorf("%+v: it reported %q, and removed %q", c, reports, r.removed)
			}
		})
	}
}

func TestChangesAreReportedAndANeighboursMappingIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRouter("198.51.100.7")
		reports := forward(func() {
			for _, change := range []func(){
				func() { r.address = "198.51.100.8" },
				func() { r.faults["UDP"] = conflictInMappingEntry },
				func() {
					if clear(r.faults); len(r.removed) > 0 {
						t.Errorf("it removed the neighbour's %q", r.removed)
					}
				},
			} {
				r.change(change)
				time.Sleep(lease + time.Second)
			}
		}, newRouter("10.0.0.2"), r)
		// While the port is taken, the first router's failure is the one that is told.
		if want := []string{"198.51.100.7:7777", "198.51.100.8:7777", ErrBehindNAT.Error(), "198.51.100.8:7777"}; !slices.Equal(reports, want) {
			t.Errorf("it reported %q", reports)
		}
	})
}

func TestALostSearchIsRepeatedBeforeAnythingIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRouter("198.51.100.7")
		r.deafFor = 2
		if reports := forward(func() {}, r); !slices.Equal(reports, []string{"198.51.100.7:7777"}) {
			t.Errorf("it reported %q", reports)
		}
	})
}

func TestWithoutARouterItSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if reports := forward(func() {}); !slices.Equal(reports, []string{ErrNoRouter.Error()}) {
			t.Errorf("it reported %q", reports)
		}
	})
	if err := natpmpError(errors.New("Timed out trying to contact gateway")); !errors.Is(err, ErrNoRouter) {
		t.Errorf("silence gave %v", err)
	}
}
