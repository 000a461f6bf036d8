//go:build !server

package game

import (
	"errors"
	"time"

	"example.com/hindsight/game/internal/hud"
	"example.com/hindsight/game/internal/rounds"
	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/scenes/scene"
)

// This file saves rounds, and plays recordings.

// demoRound is what counts as a round where no match has been seen.
const demoRound = time.Minute

// noteRound remembers when the latest match began.
func (m *match) noteRound(before scene.Phase) {
	if phase := m.room.Board.Phase; phase == "" {
		m.roundBegan = time.Time{}
	} else if phase != scene.Lobby && (m.roundBegan.IsZero() || phase == scene.Countdown && before != phase) {
		m.roundBegan = time.Now()
	}
}

// saveRound keeps the match that is on, or that has last ended.
func (w *window) saveRound() {
	m, folder, last := w.match, w.folder("rounds"), demoRound
	if !m.roundBegan.IsZero() {
		last = time.Since(m.roundBegan)
	}
	if folder == "" {
		w.warn(errors.New("there is no folder for your settings, and so none for recordings"))
		return
	}
	title := m.room.Manifest.Title
	w.tasks.Add(func() func() {
		_, err := rounds.Save(folder, title, time.Now(), &m.tape, last)
		return func() {
			if err != nil {
				w.warn(err)
			} else {
				m.hud.Toast("Saved. The first screen lists it under “Saved rounds”.")
			}
		}
	})
}

func (w *window) openRound(path string) {
	file, err := session.OpenReplay(path, w.options.Client.Settings)
	if err != nil {
		w.fail(err, false)
		return
	}
	w.play(&match{replay: file.Replay, file: file})
}

// play shows a match that has a replay.
func (w *window) play(m *match) {
	m.client, m.playback = m.replay.Client(), &hud.Playback{Length: m.replay.Length()}
	w.enter(m, hud.Game{Playback: m.playback, Place: "Replay"})
	if warning := m.replay.Warning(); warning != nil {
		m.hud.Toast(sentence(warning))
	}
}
