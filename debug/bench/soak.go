package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// A hundred bots play in ten processes, of which the oldest is replaced at each turn.
	soakProcesses = 10
	soakBots      = "-bots 10"
	soakTurn      = 2 * time.Second
	// settleLimit covers the 45 s for which the seats of killed bots wait, and then
	// two of the collections that an idle Go program makes each two minutes.
	settleLimit = 7 * time.Minute
	settlePoll  = 10 * time.Second
)

func (b *bench) soak(ctx context.Context) (err error) {
	if b.soakFor <= 0 {
		return errors.New("give its length with -soak")
	}
	p, err := host(ctx, b.game, "-scene circle -rooms 8 -max-players 32")
	if err != nil {
		return err
	}
	defer p.end(&err)
	header("When", "Seats taken", "Memory", "Heap in use", "Goroutines", "Descriptors")
	if err := p.printLevels("Before"); err != nil {
		return err
	}
	joins, err := b.churn(ctx, p)
	if err != nil {
		return err
	}
	for _, client := range p.clients {
		err = errors.Join(err, client.Stop())
	}
	if err := errors.Join(err, p.settle(ctx)); err != nil {
		return err
	}
	err = p.printLevels("After")
	fmt.Printf("\n%d processes of ten bots joined. Of those that were replaced, half left and half were killed.\n", joins)
	return err
}

func (b *bench) churn(ctx context.Context, p *party) (joins int, err error) {
	const reports = 5
	began := time.Now()
	for report := 1; report <= reports; {
		if len(p.clients) == soakProcesses {
			oldest := p.clients[0]
			p.clients = p.clients[1:]
			if joins%2 == 0 {
				err = oldest.Kill()
			} else {
				err = oldest.Stop()
			}
		}
		for err == nil && len(p.clients) < soakProcesses {
			joins++
			_, err = p.join(ctx, soakBots)
		}
		if err := errors.Join(err, sleep(ctx, soakTurn)); err != nil {
			return joins, err
		}
		if passed := time.Since(began); passed >= b.soakFor*time.Duration(report)/reports {
			report++
			err = p.printLevels("At " + passed.Round(time.Second).String())
		}
	}
	return joins, err
}

// settle waits until the host is empty, and has collected its garbage twice since:
// pooled buffers outlive one collection.
func (p *party) settle(ctx context.Context) error {
	emptied := -1.0 // the count of collections then
	for deadline := time.Now().Add(settleLimit); time.Now().Before(deadline); {
		m, err := p.Metrics()
		switch collections := m["go_gc_duration_seconds_count"]; {
		case err != nil:
			return err
		case m["hindsight_players"]+m["hindsight_connections"] > 0:
		case emptied < 0:
			emptied = collections
		case collections >= emptied+2:
			return nil
		}
		if err := sleep(ctx, settlePoll); err != nil {
			return err
		}
	}
	if emptied < 0 {
		return fmt.Errorf("the host still has players %v after the last had gone", settleLimit)
	}
	return nil
}

func (p *party) printLevels(when string) error {
	m, err := p.Metrics()
	if err == nil {
		row(when, fmt.Sprint(m["hindsight_players"]), mebibytes(m["process_resident_memory_bytes"]),
			mebibytes(m["go_memstats_heap_inuse_bytes"]), fmt.Sprint(m["go_goroutines"]), fmt.Sprint(m["process_open_fds"]))
	}
	return err
}
