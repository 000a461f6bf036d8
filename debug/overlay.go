// Package debug shows a [netcode.Client] at work, over any Ebitengine game: the
// snapshots in its buffer, why frames went bad, and controls that spoil the link
// on purpose. Make an [Overlay] with [New], and call it twice a frame:
//
//	func (g *game) Update() error {
//		if captured := g.overlay.Update(); !captured {
//			g.readMouse()
//		}
//		return nil
//	}
//
//	func (g *game) Draw(screen *ebiten.Image) {
//		g.drawWorld(screen, g.client.Frame())
//		g.overlay.Draw(screen, ebiten.GeoM{})
//	}
//
// F3 shows and hides it. It takes no other key.
package debug

import (
	"image"
	"math"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"example.com/hindsight/debug/ui"
	"example.com/hindsight/netcode"
)

// Source is what an overlay reads and steers. Every [netcode.Client] is one.
type Source interface {
	Stats() netcode.Stats
	Settings() netcode.Settings
	Tune(netcode.Settings) error
	DropNext()
	Watch(x, y float64)
	Unwatch()
}

// refreshEvery is how often words and figures change: slowly enough to read them.
const refreshEvery = 250 * time.Millisecond

// Overlay is the instrument for one client. While hidden, it neither calls the
// client nor allocates. Use it from the game's goroutine alone.
type Overlay struct {
	client  Source
	visible bool

	// Update records the panels and their controls, and Draw all that moves.
	controls, live ui.Context
	bounds         image.Rectangle // of the screen; empty until the first Draw
	layout         layout
	recent         [sectionCount]section // the latest opened first, which has first claim on space
	folded         [sectionCount]bool
	worldToScreen  ebiten.GeoM

	stats     netcode.Stats
	settings  netcode.Settings
	readout   readout
	refreshed time.Time

	pointer   ui.Pointer
	help      string // explains what the pointer is on
	tuneError error  // of the last change of settings
	frozen    bool
	comparing bool
	counting  bool // the overlay has turned on CountTraffic
	picking   bool
	picked    bool // the press that picked an entity is still under way
}

// New returns a hidden overlay.
func New(client Source) *Overlay {
	return &Overlay{client: client, recent: [...]section{figures, picture, link, graphs, traffic}, folded: [sectionCount]bool{traffic: true}}
}

// Visible reports whether the overlay is shown.
func (o *Overlay) Visible() bool { return o.visible }

// Show shows or hides the overlay. Hiding it lets go of the watched entity and
// thaws the timeline, but leaves the client's settings as they are.
func (o *Overlay) Show(visible bool) {
	if o.visible && !visible {
		o.client.Unwatch()
		if settings := o.client.Settings(); o.counting {
			settings.CountTraffic = false
			_ = o.client.Tune(settings) // the rest of them are in force, and so are valid
		}
		*o = Overlay{
			client: o.client, controls: o.controls, live: o.live,
			recent: o.recent, folded: o.folded, comparing: o.comparing,
		}
	}
	o.visible = visible
}

// Update reads F3 and works the controls. Call it once from the game's Update.
// captured means that the mouse is the overlay's, and the game should ignore it.
func (o *Overlay) Update() (captured bool) {
	if inpututil.IsKeyJustPressed(ebiten.KeyF3) {
		o.Show(!o.visible)
	}
	if !o.visible || o.bounds.Empty() {
		return false
	}
	return o.point(ui.ReadPointer())
}

// point gives one tick of the pointer to the controls, or else to the picker.
func (o *Overlay) point(pointer ui.Pointer) (captured bool) {
	o.pointer = pointer
	onPanel := o.layout.covers(pointer.X, pointer.Y)
	o.updateControls(pointer)
	o.picked = o.picked && pointer.Down
	if o.picking && pointer.Pressed && !onPanel {
		o.picking, o.picked = false, true
		o.watchAt(pointer.X, pointer.Y)
	}
	return onPanel || o.controls.Holding() || o.picking || o.picked
}

// watchAt watches the entity nearest to a pixel of the screen.
func (o *Overlay) watchAt(x, y float64) {
	if toWorld := o.worldToScreen; toWorld.IsInvertible() {
		toWorld.Invert()
		o.client.Watch(toWorld.Apply(x, y))
	}
}

// Draw draws the overlay, if it is shown. Call it last in the game's Draw, after
// [netcode.Client.Frame]. worldToScreen turns the places of entities into pixels
// of screen; the zero GeoM suits a game that draws in world units. To keep the
// overlay off a part of the screen, pass a sub-image of the rest.
func (o *Overlay) Draw(screen *ebiten.Image, worldToScreen ebiten.GeoM) {
	if !o.visible {
		return
	}
	o.worldToScreen = worldToScreen
	o.read(time.Now())
	if bounds := screen.Bounds(); bounds != o.bounds {
		o.resize(bounds, density(bounds.Size()))
	}

	o.live.Begin(o.layout.scale, ui.Pointer{})
	o.drawPrediction()
	o.drawWorld()
	o.live.Draw(screen)
	o.controls.Draw(screen)
	o.live.Begin(o.layout.scale, ui.Pointer{})
	o.drawInstruments()
	o.live.Draw(screen)
}

// Free returns what lies below and beside the panels on a screen with those bounds,
// or all of it while the overlay is hidden. A game can fit its world in there.
func (o *Overlay) Free(bounds image.Rectangle) image.Rectangle {
	if !o.visible {
		return bounds
	}
	l := o.layout
	if bounds != o.bounds {
		l.fit(bounds, density(bounds.Size()))
		l.arrange(o.recent, o.folded)
	}
	top, right := (l.strip.Y+l.strip.H)*l.scale, l.column.X*l.scale
	free := image.Rectangle{image.Pt(bounds.Min.X, int(math.Ceil(top))), image.Pt(int(right), bounds.Max.Y)}
	if o.readout.prediction != "" {
		free.Max.Y -= int((rowHeight + 2*margin) * l.scale)
	}
	return free.Intersect(bounds)
}

func (o *Overlay) resize(bounds image.Rectangle, density float64) {
	o.bounds = bounds
	o.layout.fit(bounds, density)
	o.updateControls(ui.Pointer{})
}

// density returns how many pixels of a screen of that size make one pixel of the
// desktop: the monitor's factor if the game draws in device pixels, else less.
func density(size image.Point) float64 {
	monitor := ebiten.Monitor()
	if monitor == nil {
		return 1
	}
	if width, _ := ebiten.WindowSize(); width > 0 {
		return min(monitor.DeviceScaleFactor(), float64(size.X)/float64(width))
	}
	return monitor.DeviceScaleFactor()
}

// read takes the client's statistics, and now and then puts them into words.
func (o *Overlay) read(now time.Time) {
	if !o.frozen {
		o.stats = o.client.Stats()
	}
	if now.Sub(o.refreshed) < refreshEvery {
		return
	}
	o.refreshed, o.readout = now, readoutOf(&o.stats)
	if o.comparing && !o.frozen && !o.bounds.Empty() && o.stats.Watched.ID == 0 {
		middle := o.bounds.Min.Add(o.bounds.Max).Div(2)
		o.watchAt(float64(middle.X), float64(middle.Y))
	}
}

func (o *Overlay) drawInstruments() {
	o.drawTimeline()
	o.drawFootnote()
	if r := o.layout.bodies[figures]; r.H > 0 {
		o.drawFigures(r)
	}
	if r := o.layout.bodies[graphs]; r.H > 0 {
		o.drawGraphs(r)
	}
	if r := o.layout.bodies[traffic]; r.H > 0 {
		o.drawTraffic(r)
	}
}
