package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
)

// comparePeer has Colyseus do a load's work, with positions as floats and as 16-bit
// integers, and prints each beside our own cost.
func (b *bench) comparePeer(ctx context.Context, l load, ours cost) error {
	for _, variant := range []string{"float32", "uint16"} {
		theirs, err := b.runPeer(ctx, l, variant)
		if err != nil {
			return fmt.Errorf("the peer: %w", err)
		}
		theirs.print("Colyseus, the same, "+variant, fmt.Sprintf("Hindsight takes %.2f of its CPU, %.2f of its memory and %.2f of its bytes",
			ours.cpu/theirs.cpu, ours.resident/theirs.resident, ours.bytes/theirs.bytes))
	}
	return nil
}

func (b *bench) runPeer(ctx context.Context, l load, variant string) (cost, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return cost{}, err
	}
	port := free.Addr().(*net.TCPAddr).Port
	if err := free.Close(); err != nil {
		return cost{}, err
	}
	peer := exec.CommandContext(ctx, "node", strings.Fields(fmt.Sprintf(
		"bench.js --rooms %d --clients %d --seconds %g --port %d --variant %s",
		l.peerRooms, l.count/l.peerRooms, b.duration.Seconds(), port, variant))...)
	peer.Dir, peer.Stderr = b.peer, os.Stderr
	out, err := peer.Output()
	if err != nil {
		return cost{}, err
	}
	var result struct{ CPUPct, RSSMiB, BytesPerSecPerClient, TickHz float64 }
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	err = json.Unmarshal([]byte(lines[len(lines)-1]), &result)
	return cost{cpu: result.CPUPct / 100, resident: result.RSSMiB * (1 << 20), bytes: result.BytesPerSecPerClient, ticks: result.TickHz}, err
}
