package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/scenes/scene"
)

// startRecording opens the file of -record. finish closes it.
func (r *run) startRecording() (finish func() error, err error) {
	file, err := session.CreateRecording(r.record)
	if err != nil {
		return nil, err
	}
	r.client.Record = file
	return func() error {
		err := file.Close()
		if !r.played {
			_ = os.Remove(r.record) // it holds nothing, and would block the next try
		}
		return err
	}, nil
}

// startTrace opens the file of -trace. finish closes it.
func (r *run) startTrace(ctx context.Context) (finish func() error, err error) {
	if r.tracer, err = session.CreateTracer(r.trace); err != nil {
		return nil, err
	}
	r.tracer.OnError(r.warn)
	if r.mode() != replayHeadless {
		r.tracer.DropWhenFull()
		return r.tracer.Close, nil
	}
	// No clock drives a headless replay, so it waits for a slow reader until it is interrupted.
	stop := context.AfterFunc(ctx, r.tracer.DropWhenFull)
	return func() error {
		defer stop()
		return r.tracer.Close()
	}, nil
}

// warn tells at once, in the log and in the window, of a problem that play goes on
// with. It does not block, and may be called from any goroutine.
func (r *run) warn(problem error) {
	r.logger.Warn(problem.Error())
	select {
	case r.warnings <- problem:
	default:
	}
}

// checkRecording warns, once, when a headless client's recording has failed.
func (r *run) checkRecording(client *scene.Client) {
	if err := client.RecordErr(); err != nil && !r.recordingFailed {
		r.recordingFailed = true
		r.warn(err)
	}
}

// certificateCache is where -tls-name keeps what it gets: in systemd's StateDirectory, or else
// beside the settings.
func certificateCache(getenv func(string) string) string {
	config, _ := os.UserConfigDir() // without one, the working directory serves
	return filepath.Join(cmp.Or(getenv("STATE_DIRECTORY"), filepath.Join(config, "hindsight")), "certificates")
}
