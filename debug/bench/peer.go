package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// peerPatience bounds a run of the peer, beyond the time for which it is measured.
const peerPatience = 2 * time.Minute

func (b *bench) peerDir() string { return filepath.Join(b.root, "debug/bench/colyseus") }

// variant is a way for Colyseus to do a load's work.
type variant struct {
	positions string // their type
	input     bool   // each client sends an input each tick, and steers by it, as ours do
}

var variants = []variant{{"uint16", true}, {"float32", true}, {"uint16", false}}

func (v variant) String() string {
	if v.input {
		return "Colyseus, " + v.positions
	}
	return "Colyseus, " + v.positions + ", no input"
}

func (b *bench) measurePeer(ctx context.Context, l load, v variant) (cost, error) {
	ctx, cancel := context.WithTimeout(ctx, b.warmUp+b.duration+peerPatience)
	defer cancel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return cost{}, err
	}
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	if err := free.Close(); err != nil {
		return cost{}, err
	}
	server, err := b.startScript(ctx, "server.js", port, l.scene, strconv.Itoa(l.rate), v.positions, strconv.FormatBool(v.input))
	if err != nil {
		return cost{}, err
	}
	defer server.stop()
	clients, err := b.startScript(ctx, "clients.js", port, strconv.Itoa(l.rooms), strconv.Itoa(l.each), strconv.FormatBool(v.input))
	if err != nil {
		return cost{}, err
	}
	defer clients.stop()

	var ticks, bytes [2]float64
	var used [2]usage
	for i, wait := range []time.Duration{b.warmUp, b.duration} {
		var errs [4]error
		errs[0] = sleep(ctx, wait)
		ticks[i], errs[1] = server.count()
		bytes[i], errs[2] = clients.count()
		used[i], errs[3] = usageOf(server.Process.Pid)
		if err := errors.Join(errs[:]...); err != nil {
			return cost{}, err
		}
	}
	seconds := used[1].at.Sub(used[0].at).Seconds()
	return cost{
		cpu: (used[1].cpu - used[0].cpu).Seconds() / seconds, resident: used[1].resident,
		bytes: (bytes[1] - bytes[0]) / seconds / float64(l.rooms*l.each),
		ticks: (ticks[1] - ticks[0]) / seconds / float64(l.rooms),
	}, nil
}

// script is a process of Node.js that answers each line of its input with a count.
type script struct {
	*exec.Cmd
	in  io.Writer
	out *bufio.Scanner
}

// startScript returns once the script is ready.
func (b *bench) startScript(ctx context.Context, args ...string) (*script, error) {
	cmd := exec.CommandContext(ctx, "node", args...)
	cmd.Dir, cmd.Stderr, cmd.Env = b.peerDir(), os.Stderr, append(os.Environ(), "NODE_ENV=production")
	in, err1 := cmd.StdinPipe()
	out, err2 := cmd.StdoutPipe()
	if err := errors.Join(err1, err2, cmd.Start()); err != nil {
		return nil, err
	}
	s := &script{cmd, in, bufio.NewScanner(out)}
	for s.out.Scan() {
		if s.out.Text() == "ready" {
			return s, nil
		}
	}
	return nil, fmt.Errorf("%s, which needs Node.js 22, ended before it was ready: %w", args[0], cmd.Wait())
}

func (s *script) count() (float64, error) {
	if _, err := fmt.Fprintln(s.in); err != nil || !s.out.Scan() {
		return 0, fmt.Errorf("%s has ended", s.Args[1])
	}
	return strconv.ParseFloat(s.out.Text(), 64)
}

func (s *script) stop() {
	_ = s.Process.Kill() // it may have ended by itself
	_ = s.Wait()         // reports only the kill
}
