package scene

import "math"

// Pitch is a field of play in the middle of the world, with a goal at either end. Lengths are in px.
type Pitch struct {
	Length int `json:"length"` // from goal line to goal line
	Width  int `json:"width"`
	Mouth  int `json:"mouth"`  // from post to post
	Net    int `json:"net"`    // a goal's depth
	Circle int `json:"circle"` // the centre circle's radius
}

// Fine is the number of Advance's steps in a px. Shape.SpeedX and SpeedY count them.
const Fine = 256

// The feel of the game. Speeds are in Fine steps a tick, and shares in 256ths.
const (
	// PostRadius is in px.
	PostRadius = 6
	// KickReach is the gap across which a kick works, in px.
	KickReach = 6
	// KickSpeed is what a kick adds to the ball: it then rolls about 520 px.
	KickSpeed = 1520
	// BallDrag is the share of its speed that the ball keeps in a tick.
	BallDrag = 253
	// WallBounce is the share that it keeps off a line or a post.
	WallBounce = 150

	// A player reaches 2.6 px a tick, and most of that in half a second. One who holds the button
	// is slower, so that holding it all the time is not the best way to play.
	thrust, armedThrust = 34, 24
	playerDrag          = 244
	// bodyBounce is low, so that the ball stays at the feet of one who runs into it.
	bodyBounce = 70
	// A player weighs two balls.
	playerLightness, ballLightness = 1, 2
	// topSpeed, on each axis, is less than a post and the ball are wide, so the ball never skips one.
	topSpeed = 12 * Fine

	// The net gives by up to netGive px. It pushes back by a share of the stretch, and swallows speed.
	netGive, netSpring, netDrag = 12, 20, 205
	// clangSpeed is the least at which the ball rings off a post.
	clangSpeed = 400
)

// body is a shape during Advance, in Fine steps from the centre spot.
type body struct {
	x, y, vx, vy, radius int
	lightness            int // 0 for a post, which nothing moves
	inNet                bool
	*Shape
}

// Advance moves the avatars and balls on the manifest's Pitch by one tick. emit is told of each
// effect, with the index of the shape that it is about. Like Move it works in integers, so that
// the browser's port gives the same bits, and neither half of the pitch is favoured.
func (m *Manifest) Advance(shapes []*Shape, emit func(about int, effect Effect)) {
	bodies := make([]body, len(shapes))
	for i, s := range shapes {
		bodies[i] = m.bodyOf(s)
	}
	tell := func(about int, kind EffectKind, at *body, strength float64) {
		emit(about, Effect{
			Kind: kind, X: float64(at.x/Fine + m.Width/2), Y: float64(at.y/Fine + m.Height/2),
			Player: int(shapes[about].Owner), Strength: strength,
		})
	}
	for i := range bodies {
		for j := range bodies {
			if bodies[i].kick(&bodies[j]) {
				tell(i, Thump, &bodies[j], 1)
			}
		}
	}
	for i := range bodies {
		bodies[i].move()
	}
	for i := range bodies {
		for j := range i {
			meet(&bodies[j], &bodies[i])
		}
	}
	for i := range bodies {
		b := &bodies[i]
		post := body{x: sign(b.x) * m.Pitch.Length * Fine / 2, y: sign(b.y) * m.Pitch.Mouth * Fine / 2, radius: PostRadius * Fine}
		if speed, _ := collide(&post, b, WallBounce); speed >= clangSpeed && b.Kind == Ball {
			tell(i, Clang, &post, float64(min(10*speed/KickSpeed, 10))/10)
		}
		if b.Kind == Ball {
			m.Pitch.contain(b)
		} else {
			m.confine(b)
		}
		m.store(b)
	}
}

func (m *Manifest) bodyOf(s *Shape) body {
	const perSubpixel = Fine / Subpixels
	b := body{
		x: subpixels(s.X)*perSubpixel - m.Width*Fine/2, y: subpixels(s.Y)*perSubpixel - m.Height*Fine/2,
		vx: int(s.SpeedX), vy: int(s.SpeedY), radius: int(s.Size) * Fine, lightness: playerLightness, Shape: s,
	}
	if s.Kind == Ball {
		b.lightness, b.inNet = ballLightness, abs(b.x) > m.Pitch.Length*Fine/2
	}
	return b
}

func (m *Manifest) store(b *body) {
	const perSubpixel = Fine / Subpixels
	round := func(v int) int { return (v + sign(v)*perSubpixel/2) / perSubpixel }
	b.X, b.Y = pixels(round(b.x)+m.Width*Subpixels/2), pixels(round(b.y)+m.Height*Subpixels/2)
	b.SpeedX, b.SpeedY = int16(clamp(b.vx, -topSpeed, topSpeed)), int16(clamp(b.vy, -topSpeed, topSpeed))
}

// kick sends a ball straight away from b, if b is armed and near enough.
func (b *body) kick(ball *body) bool {
	if ball.Kind != Ball || !b.Stance.Has(Armed) || (b.Stance | ball.Stance).Has(Frozen) {
		return false
	}
	dx, dy, distance := between(b, ball)
	if distance > b.radius+ball.radius+KickReach*Fine {
		return false
	}
	ball.vx, ball.vy = ball.vx+dx*KickSpeed/distance, ball.vy+dy*KickSpeed/distance
	b.Stance, ball.Owner = b.Stance&^Armed|Spent, b.Owner
	return true
}

func (b *body) move() {
	if b.Stance.Has(Frozen) {
		return
	}
	drag := BallDrag
	if b.Kind == Avatar {
		drag = playerDrag
		push := thrust
		if b.Stance.Has(Armed) {
			push = armedThrust
		}
		x, y := b.Stance.tilt()
		ax, ay := x*push/FullTilt, y*push/FullTilt
		if x*x+y*y > FullTilt*FullTilt {
			ax, ay = resize(x, y, push)
		}
		b.vx, b.vy = b.vx+ax, b.vy+ay
	}
	b.x, b.y = b.x+b.vx, b.y+b.vy
	b.vx, b.vy = b.vx*drag/256, b.vy*drag/256
}

// meet collides two shapes. A ball's Owner is whoever touched it last.
func meet(a, b *body) {
	if a.Stance.Has(Frozen) && b.Stance.Has(Frozen) {
		return
	}
	switch _, touched := collide(a, b, bodyBounce); {
	case !touched:
	case a.Kind == Ball:
		a.Owner = b.Owner
	case b.Kind == Ball:
		b.Owner = a.Owner
	}
}

// collide parts two bodies that overlap, and returns the speed at which they were closing.
func collide(a, b *body, bounce int) (closing int, touched bool) {
	dx, dy, distance := between(a, b)
	depth := a.radius + b.radius - distance
	if depth <= 0 {
		return 0, false
	}
	closing = max(0, ((a.vx-b.vx)*dx+(a.vy-b.vy)*dy)/distance)
	impulse, whole := closing*(256+bounce)/256, distance*(a.lightness+b.lightness)
	shove := func(c *body, share int) {
		c.x, c.y = c.x+dx*depth*share/whole, c.y+dy*depth*share/whole
		c.vx, c.vy = c.vx+dx*impulse*share/whole, c.vy+dy*impulse*share/whole
	}
	shove(a, -a.lightness)
	shove(b, b.lightness)
	return closing, true
}

// between returns the way from a to b and its length, which is at least 1.
func between(a, b *body) (dx, dy, distance int) {
	const far = 1 << 24 // beyond any world, and small enough to be squared
	dx, dy = clamp(b.x-a.x, -far, far), clamp(b.y-a.y, -far, far)
	if dx == 0 && dy == 0 {
		dx = 1
	}
	return dx, dy, int(math.Sqrt(float64(dx)*float64(dx) + float64(dy)*float64(dy)))
}

// contain keeps a ball within the lines or, once it has gone in, the net.
func (p *Pitch) contain(b *body) {
	line, post := p.Length*Fine/2, p.Mouth*Fine/2
	if !b.inNet {
		b.y, b.vy = rebound(b.y, b.vy, p.Width*Fine/2-b.radius, WallBounce)
		if abs(b.y) > post {
			b.x, b.vx = rebound(b.x, b.vx, line-b.radius, WallBounce)
		}
		return
	}
	back := line + p.Net*Fine - b.radius
	if stretch := abs(b.x) - back; stretch > 0 && !b.Stance.Has(Frozen) {
		b.vx, b.vy = (b.vx-sign(b.x)*stretch*netSpring/256)*netDrag/256, b.vy*netDrag/256
	}
	b.x, b.vx = rebound(b.x, b.vx, back+netGive*Fine, 0)
	b.y, b.vy = rebound(b.y, b.vy, post-b.radius, bodyBounce)
}

// confine keeps a player in the world, and in place at a kick-off. Players may cross the lines, so
// that they can get behind a ball that lies against one.
func (m *Manifest) confine(b *body) {
	b.x, b.vx = rebound(b.x, b.vx, m.Width*Fine/2-b.radius, 0)
	b.y, b.vy = rebound(b.y, b.vy, m.Height*Fine/2-b.radius, 0)
	circle := body{radius: m.Pitch.Circle * Fine}
	if b.Stance.Has(Barred) {
		collide(&circle, b, 0)
	}
	forward := 1
	if b.Team() == 2 {
		forward = -1
	}
	dx, dy, distance := between(&circle, b)
	switch over, outside := b.x*forward, distance-circle.radius; {
	case !b.Stance.Has(Halved) || over <= 0 || outside <= 0:
	case over < outside:
		b.x, b.vx = 0, 0
	default:
		b.x, b.y = b.x-dx*outside/distance, b.y-dy*outside/distance
	}
}

// rebound holds a place within a limit on either side of zero, and turns back a share of the speed.
func rebound(at, speed, limit, bounce int) (int, int) {
	if abs(at) <= limit {
		return at, speed
	}
	if sign(speed) == sign(at) {
		speed = -speed * bounce / 256
	}
	return sign(at) * limit, speed
}

func abs(v int) int { return max(v, -v) }

// sign is -1 or 1.
func sign(v int) int {
	if v < 0 {
		return -1
	}
	return 1
}
