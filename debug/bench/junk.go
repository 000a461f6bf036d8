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

func (b *bench) junk(ctx context.Context) (err error) {
	p, err := b.host(ctx, "-scene circle")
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
	sent, err := sendJunk(ctx, p.Addr, func() {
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

	fmt.Printf("%d datagrams of random bytes from %d ports, in %.1f s.\n\n", junkDatagrams, junkPorts, after.at.Sub(before.at).Seconds())
	header("Sent", "Read by the host", "Its growth", "A player's starved frames", "A new player, halfway through")
	const read = "hindsight_received_bytes_total"
	row(mebibytes(float64(sent)), mebibytes(last[read]-first[read]), mebibytes(after.resident-before.resident), share,
		fmt.Sprintf("seated in %d ms", joinTook.Milliseconds()))
	return nil
}

// sendJunk returns the bytes that it sent. It starts halfway in a goroutine.
func sendJunk(ctx context.Context, addr string, halfway func()) (sent int, err error) {
	var ports []net.Conn
	defer func() {
		for _, port := range ports {
			err = errors.Join(err, port.Close())
		}
	}()
	for range junkPorts {
		port, err := net.Dial("udp", addr)
		if err != nil {
			return 0, err
		}
		ports = append(ports, port)
	}

	source := rand.NewChaCha8([32]byte{})
	dice, datagram, began := rand.New(source), make([]byte, largestJunk), time.Now()
	for i := range junkDatagrams {
		if i == junkDatagrams/2 {
			go halfway()
		}
		if i%junkBurst == 0 {
			if err := sleep(ctx, time.Until(began.Add(time.Duration(i/junkBurst)*time.Millisecond))); err != nil {
				return sent, err
			}
		}
		junk := datagram[:1+dice.IntN(largestJunk)]
		_, _ = source.Read(junk) // never fails
		n, err := ports[i%junkPorts].Write(junk)
		if sent += n; err != nil {
			return sent, err
		}
	}
	return sent, nil
}
