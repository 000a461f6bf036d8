package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/hindsight/game/cli/clitest"
)

func (b *bench) sockets(ctx context.Context) error {
	fmt.Print("A client's trace against the host's, from its first frame. A lossy link is 50 ± 10 ms each way. In `physics` one bot plays.\n\n")
	header(slices.Concat([]string{"Work"}, verdictColumns, []string{"Behind the host, median"})...)
	const lossy = "-lag 50ms -jitter 10ms -loss "
	for _, work := range []struct{ name, host, client string }{
		{"`hello`, loopback", "-scene hello", ""},
		{"`hello`, 10% loss", "-scene hello", lossy + "10"},
		{"`hello`, 20% loss", "-scene hello", lossy + "20"},
		{"`physics`, 10% loss", "-scene physics -bots 1", lossy + "10"},
		{"`physics`, 20% loss", "-scene physics -bots 1", lossy + "20"},
	} {
		if !b.rows.MatchString(work.name) {
			continue
		}
		cells, err := b.compareTraces(ctx, work.host, work.client)
		if err != nil {
			return fmt.Errorf("%s: %w", work.name, err)
		}
		row(append([]string{work.name}, cells...)...)
	}
	return nil
}

func (b *bench) compareTraces(ctx context.Context, hostFlags, clientFlags string) ([]string, error) {
	hostFile, clientFile := filepath.Join(b.dir, "host.jsonl"), filepath.Join(b.dir, "client.jsonl")
	p, err := host(ctx, b.game, hostFlags, "-trace", hostFile)
	if err != nil {
		return nil, err
	}
	if err = sleep(ctx, b.warmUp); err == nil {
		_, err = p.join(ctx, clientFlags, "-trace", clientFile)
	}
	if err == nil {
		err = sleep(ctx, b.duration)
	}
	if p.end(&err); err != nil {
		return nil, err
	}

	ticks, err1 := clitest.ReadTrace(hostFile)
	frames, err2 := clitest.ReadTrace(clientFile)
	j := judge{truth: ticks}
	for _, frame := range frames {
		j.frame(frame)
	}
	cells, err3 := j.verdict()
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	return append(cells, fmt.Sprintf("%.1f ms", quantile(clitest.Behind(ticks, frames), 0.5))), nil
}
