package session

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/hindsight/game/internal/spool"
)

// maxScrapes bounds the work that strangers can cause through /metrics at one time.
const maxScrapes = 2

func metricsHandler(collect prometheus.CollectorFunc) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collect,
	)
	// Compressing 10 kB would cost the host a megabyte of tables.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes, DisableCompression: true})
}

// collect sums over the rooms: a label for each would make thousands of series.
func (s *Server) collect(out chan<- prometheus.Metric) {
	stats := s.Stats()
	var unlogged int64
	if log, ok := s.options.Server.Logger.Handler().(*spool.Log); ok {
		unlogged = log.Dropped()
	}
	var running, players, seats int
	var overdue time.Duration
	for _, room := range stats.Rooms {
		if room.Running {
			running++
		}
		players += room.Players
		seats += room.MaxPlayers
		overdue = max(overdue, room.Overdue)
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	for _, m := range []struct {
		name  string
		kind  prometheus.ValueType
		value float64
		help  string
	}{
		{"rooms", gauge, float64(len(stats.Rooms)), "Rooms, running or not."},
		{"rooms_running", gauge, float64(running), "Rooms that are ticking."},
		{"players", gauge, float64(players), "Seats taken, by players who are away too."},
		{"seats", gauge, float64(seats), "Seats in all rooms."},
		{"connections", gauge, float64(stats.Connections), "Game connections, with or without a seat."},
		{"tick_overdue_seconds", gauge, overdue.Seconds(), "The longest that any room's next tick has been due."},
		{"ticks_total", counter, float64(stats.Ticks), "Ticks run, in all rooms."},
		{"tick_seconds_total", counter, stats.TickTime.Seconds(), "Time that ticks took, sending included."},
		{"received_bytes_total", counter, float64(stats.BytesIn), "Payload of UDP packets and WebSocket messages received."},
		{"sent_bytes_total", counter, float64(stats.BytesOut), "Payload of UDP packets and WebSocket messages sent."},
		{"snapshot_packets_total", counter, float64(stats.PacketsSent), "Snapshot datagrams sent."},
		{"snapshot_packets_lost_total", counter, float64(stats.PacketsLost), "Snapshot datagrams that a connected client did not acknowledge."},
		{"log_lines_dropped_total", counter, float64(unlogged), "Log lines lost to a blocked or closed standard error."},
		{"trace_lines_dropped_total", counter, float64(s.tracer.Load().dropped()), "Ticks missing from the trace."},
	} {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("hindsight_"+m.name, m.help, nil, nil), m.kind, m.value)
	}
	late := prometheus.NewDesc("hindsight_late_ticks_total", "Ticks that began more than over_ms after they were due.", []string{"over_ms"}, nil)
	for i, n := range stats.LateTicks {
		out <- prometheus.MustNewConstMetric(late, counter, float64(n), strconv.Itoa(1<<i))
	}
	refusals := prometheus.NewDesc("hindsight_refusals_total", "Connections turned away or thrown out.", []string{"reason"}, nil)
	for reason, n := range stats.Refusals {
		out <- prometheus.MustNewConstMetric(refusals, counter, float64(n), reason)
	}
}
