package clitest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"example.com/hindsight/netcode"
)

// Line is one line of a trace. Its times are in ms.
type Line struct {
	Wall, Time float64
	Starved    bool
	Entities   []Entity // in the order of their ids
}

// Entity is one entity in a Line.
type Entity struct {
	ID          netcode.ID
	X, Y, Angle float64
	Own         bool
}

// ReadTrace returns the whole lines of a trace, which may still be growing.
func ReadTrace(path string) ([]Line, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var lines []Line
	for raw := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		var line Line
		if err := json.Unmarshal(raw, &line); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, len(lines)+1, err)
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// Behind returns, for each of a client's frames, how many ms had passed since the
// host made the moment that it shows. Both traces must be from one machine.
func Behind(host, client []Line) []float64 {
	var behind []float64
	for _, frame := range client {
		for len(host) > 1 && host[1].Time <= frame.Time {
			host = host[1:]
		}
		if len(host) > 1 && host[0].Time <= frame.Time {
			behind = append(behind, (frame.Wall-host[0].Wall)-(frame.Time-host[0].Time))
		}
	}
	return behind
}

// Totals is part of what -json prints.
type Totals struct {
	Client struct {
		netcode.Totals
		StarvedShare float64 `json:"starved_share"`
		Delay        float64 `json:"delay_ms"`
		RoundTrip    float64 `json:"round_trip_ms"`
	}
	Host struct {
		Ticks    int64
		BytesOut int64 `json:"bytes_out"`
	}
}

// Totals returns what a process with -json printed when it ended.
func (p *Process) Totals() (totals Totals, err error) {
	p.Exit()
	if err := json.Unmarshal([]byte(p.Stdout()), &totals); err != nil {
		return totals, fmt.Errorf("no totals: %w\n%s", err, p.Stderr())
	}
	return totals, nil
}
