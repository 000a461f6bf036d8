package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"time"
)

const (
	junkPorts     = 1000
	junkDatagrams = 100_000
	// junkBurst datagrams go each millisecond, so the whole takes 5 s: slowly enough
	// that the host reads them, where the system would otherwise drop most.
	junkBurst   = 20
	largestJunk = 1400
)

// sender writes one packet of a flood. Each round passes over all ports once.
type sender func(port net.Conn, round int) (int, error)

func (b *bench) junk(ctx context.Context) error {
	fmt.Printf("%d datagrams from %d ports of one address, beside players at another.\n\n", junkDatagrams, junkPorts)
	header("Flood", "Took", "Sent", "Read by the host", "Its CPU", "Its growth", "The player's starved frames", "A new player, halfway through")
	return errors.Join(b.flood(ctx, "Random bytes", randomBytes()), b.flood(ctx, "Handshakes that never say hello", sendHandshake))
}

func randomBytes() sender {
	source := rand.NewChaCha8([32]byte{})
	dice, datagram := rand.New(source), make([]byte, largestJunk)
	return func(port net.Conn, _ int) (int, error) {
		junk := datagram[:1+dice.IntN(largestJunk)]
		_, _ = source.Read(junk) // never fails
		return port.Write(junk)
	}
}

func (b *bench) flood(ctx context.Context, name string, send sender) (err error) {
	p, err := host(ctx, b.game, "-scene circle")
	if err != nil {
		return err
	}
	defer p.end(&err)
	player, err := p.join(ctx, "")
	if err != nil {
		return err
	}
	err1 := sleep(ctx, b.warmUp)
	first, err2 := p.Metrics()
	before, err3 := usageOf(p.Pid)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}

	var joinTook time.Duration
	joined := make(chan error, 1)
	sent, err := sendJunk(ctx, p.Addr, send, func() {
		began := time.Now()
		_, err := p.join(ctx, "")
		joinTook = time.Since(began)
		joined <- err
	})
	if err != nil {
		return err
	}
	after, err1 := usageOf(p.Pid)
	last, err2 := p.Metrics()
	share, err3 := starved(player)
	if err := errors.Join(<-joined, err1, err2, err3); err != nil {
		return err
	}

	took := after.at.Sub(before.at).Seconds()
	const read = "hindsight_received_bytes_total"
	row(name, fmt.Sprintf("%.1f s", took), mebibytes(float64(sent)), mebibytes(last[read]-first[read]),
		percent((after.cpu-before.cpu).Seconds()/took), mebibytes(after.resident-before.resident), share,
		fmt.Sprintf("seated in %d ms", joinTook.Milliseconds()))
	return nil
}

// sendJunk returns the bytes that it sent. It starts halfway in a goroutine.
func sendJunk(ctx context.Context, addr string, send sender, halfway func()) (sent int, err error) {
	var ports []net.Conn
	defer func() {
		for _, port := range ports {
			err = errors.Join(err, port.Close())
		}
	}()
	stranger := net.Dialer{LocalAddr: &net.UDPAddr{IP: net.IPv4(127, 0, 0, 2)}} // the players are at 127.0.0.1
	for range junkPorts {
		port, err := stranger.Dial("udp", addr)
		if err != nil {
			return 0, err
		}
		ports = append(ports, port)
	}

	began := time.Now()
	for i := range junkDatagrams {
		if i == junkDatagrams/2 {
			go halfway()
		}
		if i%junkBurst == 0 {
			if err := sleep(ctx, time.Until(began.Add(time.Duration(i/junkBurst)*time.Millisecond))); err != nil {
				return sent, err
			}
		}
		n, err := send(ports[i%junkPorts], i/junkPorts)
		if sent += n; err != nil {
			return sent, err
		}
	}
	return sent, nil
}
