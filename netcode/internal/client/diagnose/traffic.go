package diagnose

import (
	"cmp"
	"slices"
	"time"

	"example.com/hindsight/netcode/internal/snapshot"
	"example.com/hindsight/netcode/internal/wire"
	"example.com/hindsight/netcode/stats"
)

// trafficSpan is the length of a period of counting. A report covers the current one and the one before.
const trafficSpan = 5 * time.Second

// traffic counts the bytes from the host by what they carry, while it is on.
type traffic struct {
	on      bool
	fields  []wire.Field
	bits    []float64 // by column, of the snapshot that is being decoded
	periods [2]period // the current one first
}

type period struct {
	since   time.Duration
	bytesIn int64 // the connection's total by then
	bytes   map[use]float64
}

type use struct{ kind, name string }

// CountTraffic turns the counting of bytes by their use on or off.
func (m *Monitor) CountTraffic(on bool) {
	if on != m.traffic.on {
		m.traffic = traffic{on: on, fields: m.traffic.fields}
	}
}

// ColumnBits returns where the decoder is to add the bits of each column of the next part, or nil
// if nothing is counted.
func (m *Monitor) ColumnBits() []float64 {
	t := &m.traffic
	if columns := snapshot.Fields + len(t.fields); t.on && len(t.bits) != columns {
		t.bits = make([]float64, columns)
	}
	return t.bits
}

// Heard takes an event or a set-up of that type and size.
func (m *Monitor) Heard(now time.Duration, name string, bytes int) {
	if m.traffic.on {
		m.traffic.current(now, m.graphs.meter.In.Load())[use{stats.UseEvent, name}] += float64(bytes)
	}
}

// current returns the counts of the period that now is in. bytesIn is the connection's total.
func (t *traffic) current(now time.Duration, bytesIn int64) map[use]float64 {
	if p := t.periods[0]; p.bytes == nil || now-p.since >= trafficSpan {
		t.periods = [2]period{{now, bytesIn, map[use]float64{}}, p}
	}
	return t.periods[0].bytes
}

// addPart counts the bits of the part that has just been decoded.
func (t *traffic) addPart(now time.Duration, bytesIn int64) {
	if !t.on || t.bits == nil {
		return
	}
	bytes := t.current(now, bytesIn)
	bytes[use{stats.UseOther, "entities"}] += t.bits[snapshot.Generation] / 8
	for i, field := range t.fields {
		bytes[use{stats.UseField, field.Name}] += t.bits[snapshot.Fields+i] / 8
	}
	clear(t.bits)
}

func (t *traffic) report(now time.Duration, bytesIn int64) (uses []stats.Use) {
	if !t.on {
		return nil
	}
	t.current(now, bytesIn)
	sums, first := map[use]float64{}, t.periods[0]
	for _, p := range t.periods {
		for u, bytes := range p.bytes {
			sums[u] += bytes
		}
		if p.bytes != nil {
			first = p
		}
	}
	rest, seconds := float64(bytesIn-first.bytesIn), max(now-first.since, time.Second).Seconds()
	for _, bytes := range sums {
		rest -= bytes
	}
	sums[use{stats.UseOther, "headers"}] = rest
	for u, bytes := range sums {
		if rate := int(bytes/seconds + 0.5); rate > 0 {
			uses = append(uses, stats.Use{Kind: u.kind, Name: u.name, Bytes: rate})
		}
	}
	slices.SortFunc(uses, func(a, b stats.Use) int {
		return cmp.Or(b.Bytes-a.Bytes, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return uses
}
