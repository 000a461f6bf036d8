package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"time"

	"example.com/hindsight/netcode"
)

// report is what -json prints. Its names are released: add, but never rename.
type report struct {
	Version  string        `json:"version"`
	Protocol int           `json:"protocol"`
	Duration float64       `json:"duration_ms"`
	Client   *clientReport `json:"client,omitempty"`
	Host     *hostReport   `json:"host,omitempty"`
}

type clientReport struct {
	netcode.Totals
	StarvedShare float64 `json:"starved_share"`
	Rate         int     `json:"rate"`
	Delay        float64 `json:"delay_ms"`
	RoundTrip    float64 `json:"round_trip_ms"`
	Jitter       float64 `json:"jitter_ms"`
	Verdict      string  `json:"verdict"`
}

type hostReport struct {
	Rooms       int              `json:"rooms"`
	Ticks       int64            `json:"ticks"`
	TickTime    float64          `json:"tick_time_ms"`
	BytesIn     int64            `json:"bytes_in"`
	BytesOut    int64            `json:"bytes_out"`
	PacketsSent int64            `json:"packets_sent"`
	PacketsLost int64            `json:"packets_lost"`
	Refusals    map[string]int64 `json:"refusals"`
}

func (r *run) report(took time.Duration) report {
	ms := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	out := report{Version: version(), Protocol: netcode.ProtocolVersion, Duration: ms(took)}
	if s := r.stats; s != nil {
		out.Client = &clientReport{
			Totals: s.Totals, StarvedShare: float64(s.Totals.StarvedFrames) / float64(max(s.Totals.Frames, 1)),
			Rate: s.Rate, Delay: ms(s.Delay), RoundTrip: ms(s.RoundTrip), Jitter: ms(s.Jitter), Verdict: s.Verdict,
		}
	}
	if server := r.server.Load(); server != nil {
		s := server.Stats()
		out.Host = &hostReport{
			Rooms: r.host.Server.Rooms, Ticks: s.Ticks, TickTime: ms(s.TickTime), BytesIn: s.BytesIn, BytesOut: s.BytesOut,
			PacketsSent: s.PacketsSent, PacketsLost: s.PacketsLost, Refusals: map[string]int64{},
		}
		maps.Copy(out.Host.Refusals, s.Refusals)
	}
	return out
}

func (r report) write(w io.Writer) error {
	if err := json.NewEncoder(w).Encode(r); err != nil {
		return fmt.Errorf("cannot print the totals: %w", err)
	}
	return nil
}
