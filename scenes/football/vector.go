package football

import (
	"math"

	"example.com/hindsight/scenes/scene"
)

// vector is a place in px, or a velocity in px a tick.
type vector struct{ x, y float64 }

func place(s *scene.Shape) vector { return vector{s.X, s.Y} }

func velocity(s *scene.Shape) vector {
	return vector{float64(s.SpeedX) / scene.Fine, float64(s.SpeedY) / scene.Fine}
}

func (v vector) plus(w vector) vector   { return vector{v.x + w.x, v.y + w.y} }
func (v vector) to(w vector) vector     { return vector{w.x - v.x, w.y - v.y} }
func (v vector) times(k float64) vector { return vector{v.x * k, v.y * k} }
func (v vector) dot(w vector) float64   { return v.x*w.x + v.y*w.y }
func (v vector) length() float64        { return math.Sqrt(v.dot(v)) }

// unit returns the vector of length 1 that points the same way, or zero for zero.
func (v vector) unit() vector { return v.times(1 / max(v.length(), 1e-9)) }

// toSegment returns how far v is from the segment between a and b, and how far from a the
// nearest point is.
func (v vector) toSegment(a, b vector) (gap, along float64) {
	way := a.to(b)
	along = max(0, min(a.to(v).dot(way.unit()), way.length()))
	return a.plus(way.unit().times(along)).to(v).length(), along
}
