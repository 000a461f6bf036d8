//go:build !server

package game

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"path/filepath"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/hindsight/assets"
	"example.com/hindsight/debug/ui"
	"example.com/hindsight/game/internal/controls"
	"example.com/hindsight/game/internal/fonts"
	"example.com/hindsight/game/internal/hud"
	"example.com/hindsight/game/internal/menu"
	"example.com/hindsight/game/internal/prefs"
	"example.com/hindsight/game/internal/sound"
	"example.com/hindsight/game/internal/stage"
	"example.com/hindsight/game/internal/task"
)

// window is the [ebiten.Game]. It shows a match, or else the menu.
type window struct {
	ctx     context.Context
	options Options

	opened time.Time // zero until the first frame
	// width and height are in pixels, of which density make one of the desktop's units.
	width, height, density float64

	log     *slog.Logger
	tasks   task.Queue
	fonts   *fonts.Finder
	speaker *sound.Speaker
	stage   stage.Stage

	settings     prefs.Settings
	settingsPath string // empty if they cannot be kept

	menu     *menu.Menu
	match    *match
	recorder recorder

	failure  error // of the game that options asked for
	closeErr error
	finished bool // the window is closing
}

// open runs in the first frame, which is the proof that there is a display.
func (w *window) open() {
	w.opened, w.log = time.Now(), cmp.Or(w.options.Logger, slog.Default())
	w.fonts, w.speaker = fonts.NewFinder(w.log), sound.Open(w.log)
	if err := controls.LoadGamepadMappings(); err != nil {
		w.log.Warn("cannot use SDL_GAMECONTROLLERCONFIG", "cause", err)
	}
	var warning error
	if w.settingsPath, warning = prefs.Path(); warning == nil {
		w.settings, warning = prefs.Load(w.settingsPath)
	}
	w.setVolume()
	client := w.options.Client
	client.Name = cmp.Or(client.Name, w.settings.Name)
	w.menu = menu.New(w.options.Scenes, w.options.Scene, client, w.fonts.Want)
	w.menu.Open, w.menu.Recordings = w.options.Open, w.folder("rounds")
	w.menu.SetVia(w.options.Via)
	w.menu.SetHub(w.settings.Hub)
	w.startFromOptions()
	if warning != nil {
		w.warn(warning)
	}
}

// close waits until the connections are closed and the settings saved.
func (w *window) close() error {
	w.finished = true
	w.tasks.Finish() // a host may be starting
	w.leave()
	w.tasks.Finish()
	w.fonts.Close()
	return errors.Join(w.failure, w.closeErr)
}

// LayoutF makes the screen one pixel for each of the display's.
func (w *window) LayoutF(width, height float64) (float64, float64) {
	w.density = 1
	if monitor := ebiten.Monitor(); monitor != nil {
		w.density = monitor.DeviceScaleFactor()
	}
	w.width, w.height = math.Ceil(width*w.density), math.Ceil(height*w.density)
	return w.width, w.height
}

// Layout is never called, since there is LayoutF.
func (*window) Layout(width, height int) (int, int) { return width, height }

// unit returns the pixels to a unit of text and controls. They grow with a window
// that is larger than usual, and shrink to keep room of at least a size.
func (w *window) unit(width, height float64) float64 {
	grown := max(w.density, min(w.width/usualWidth, w.height/usualHeight))
	// In steps, so that text is not set anew in every frame of a resize.
	const steps = 16
	return max(math.Floor(min(grown, w.width/width, w.height/height)*steps), 1) / steps
}

func (w *window) screen(unit float64) ui.Rect { return ui.Rect{W: w.width / unit, H: w.height / unit} }

// Update handles input.
func (w *window) Update() error {
	if w.opened.IsZero() {
		w.open()
	}
	w.tasks.Poll()
	select {
	case warning := <-w.options.Warnings:
		w.showWarning(warning)
	default:
	}
	if font := w.fonts.Found(); font != nil {
		ui.AddFallback(font)
	}
	if controls.Pressed(ebiten.KeyF11) {
		w.handle(hud.ToggleFullScreen)
	}
	if w.match != nil {
		w.updateMatch()
	} else {
		w.updateMenu()
	}
	if w.finished || w.ctx.Err() != nil {
		return ebiten.Termination
	}
	return nil
}

// Draw draws the match or the menu.
func (w *window) Draw(screen *ebiten.Image) {
	screen.Fill(assets.Theme().Backdrop)
	if w.match != nil {
		w.drawMatch(screen)
		return
	}
	w.drawBackdrop(screen)
	w.menu.Draw(screen)
}

func (w *window) drawBackdrop(screen *ebiten.Image) {
	w.stage.Drift(screen, time.Since(w.opened).Seconds(), w.unit(menu.Width, menu.Height))
}

func (w *window) updateMenu() {
	unit := w.unit(menu.Width, menu.Height)
	w.menu.Recent = w.settings.Recent
	choice, ok := w.menu.Update(w.screen(unit), unit)
	if !ok {
		return
	}
	if name := w.menu.Name(); name != w.settings.Name {
		w.remember(func(s *prefs.Settings) { s.Name = name })
	}
	w.rememberHub()
	switch {
	case choice.Recording != "":
		w.openRound(choice.Recording)
	case choice.Address != "" && choice.Via.URL != "":
		w.joinByCode(choice)
	case choice.Address != "":
		w.join(choice.Address, choice.WithPassword, false)
	default:
		w.startHost(choice)
	}
}

func (w *window) rememberHub() {
	if url := w.menu.Hub(); url != w.settings.Hub {
		w.remember(func(s *prefs.Settings) { s.Hub = url })
	}
}

func (w *window) handle(request hud.Request) {
	switch request {
	case hud.Leave:
		w.leave()
		w.menu.Debounce()
	case hud.End:
		w.end(false)
		w.menu.Debounce()
	case hud.TakeOver:
		w.match.client.TakeOver()
	case hud.TakeSeat:
		w.takeSeat()
	case hud.SaveRound:
		w.saveRound()
	case hud.ToggleOverlay:
		w.match.overlay.Show(!w.match.overlay.Visible())
	case hud.ToggleFullScreen:
		ebiten.SetFullscreen(!ebiten.IsFullscreen())
	}
}

// remember changes the settings, and saves them in the background.
func (w *window) remember(change func(*prefs.Settings)) {
	name := w.settings.Name
	if change(&w.settings); w.settings.Name != name {
		w.menu.SetName(w.settings.Name)
	}
	w.setVolume()
	path := w.settingsPath
	if path == "" {
		return
	}
	w.tasks.Add(func() func() {
		if err := prefs.Update(path, change); err != nil {
			return func() {
				w.settingsPath = "" // one warning is enough
				w.warn(err)
			}
		}
		return nil
	})
}

func (w *window) setVolume() {
	if w.speaker.Volume = 1 - float64(w.settings.Quieter)/100; w.settings.Muted {
		w.speaker.Volume = 0
	}
}

// folder returns one beside the settings, or "" if the user has no place for those.
func (*window) folder(name string) string {
	settings, err := prefs.Path()
	if err != nil {
		return ""
	}
	return filepath.Join(filepath.Dir(settings), name)
}

// warn logs and shows a problem that does not end the game.
func (w *window) warn(warning error) {
	w.log.Warn(warning.Error())
	w.showWarning(warning)
}

func (w *window) showWarning(warning error) {
	w.fonts.Want(warning.Error())
	if w.match != nil {
		w.match.hud.Toast(sentence(warning))
	} else if w.failure == nil {
		w.menu.Tell(sentence(warning), ui.Warn)
	}
}
