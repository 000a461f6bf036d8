package football

import (
	"math"
	"time"

	"example.com/hindsight/scenes/scene"
)

const (
	runSpeed  = 2.6 // px a tick, at full tilt
	kickSpeed = float64(scene.KickSpeed) / scene.Fine
	ballDrag  = float64(scene.BallDrag) / 256
	// A bot forecasts the ball for up to horizon ticks, in strides.
	horizon, stride = 120, 3
	// A team-mate who has stood still for idleTime is not counted on.
	idleTime = 2 * time.Second
)

// mover is a player or the ball, as a bot sees it.
type mover struct {
	at, speed vector
	owner     uint16
}

// view is a bot's picture of the game. The centre spot is zero, and the bot attacks towards +x.
type view struct {
	me, ball      mover
	mates, rivals []mover
	stance        scene.Stance
	turn          float64 // 1 or -1, by which the world was turned
	line, side    float64 // how far the goal lines and the touchlines are
	post          float64
	path          [horizon / stride]vector // of the ball
	moved         map[uint16]time.Duration // when each player last did
}

// see fills the view from a frame. It reports false if the bot is not on a pitch with a ball.
func (v *view) see(frame scene.Frame) bool {
	m, _ := frame.Setup.(scene.Manifest)
	own := frame.Get(frame.Own)
	if own == nil || m.Pitch == nil || own.Team() == 0 {
		return false
	}
	v.turn, v.stance = 3-2*float64(own.Team()), own.Stance
	v.line, v.side, v.post = float64(m.Pitch.Length)/2, float64(m.Pitch.Width)/2, float64(m.Pitch.Mouth)/2
	v.mates, v.rivals = v.mates[:0], v.rivals[:0]
	if v.moved == nil {
		v.moved = map[uint16]time.Duration{}
	}
	found := false
	for i := range frame.Entities {
		s := &frame.Entities[i].State
		seen := mover{centre(&m).to(place(s)).times(v.turn), velocity(s).times(v.turn), s.Owner}
		switch {
		case s == own:
			v.me = seen
		case s.Kind == scene.Ball:
			v.ball, found = seen, true
		case s.Team() == own.Team():
			if seen.speed != (vector{}) {
				v.moved[s.Owner] = frame.Time
			}
			if last, ok := v.moved[s.Owner]; ok && frame.Time-last < idleTime {
				v.mates = append(v.mates, seen)
			}
		default:
			v.rivals = append(v.rivals, seen)
		}
	}
	v.forecast()
	return found
}

// forecast follows the ball as it would roll if nobody touched it.
func (v *view) forecast() {
	const bounce = float64(scene.WallBounce) / 256
	at, speed := v.ball.at, v.ball.speed
	for i := range v.path {
		v.path[i] = at
		at, speed = at.plus(speed.times(stride)), speed.times(math.Pow(ballDrag, stride))
		if limit := v.side - ballRadius; math.Abs(at.y) > limit {
			at.y, speed.y = math.Copysign(limit, at.y), -speed.y*bounce
		}
		if limit := v.line - ballRadius; math.Abs(at.x) > limit {
			at.x = math.Copysign(limit, at.x)
			if speed.x *= -bounce; math.Abs(at.y) < v.post {
				speed = vector{} // it must be met on the line at the latest
			}
		}
	}
}

// intercept returns where a player can first reach the ball, and in how many ticks.
func (v *view) intercept(p mover) (at vector, ticks float64) {
	const inertia = 14 // ticks in which a player's present speed gives way to the wanted one
	for i, ball := range v.path {
		t := float64(i * stride)
		coast := inertia * t / (t + inertia)
		if p.at.plus(p.speed.times(coast)).to(ball).length() <= kickRange+runSpeed*(t-coast) {
			return ball, t
		}
	}
	at = v.path[len(v.path)-1]
	return at, max(horizon, p.at.to(at).length()/runSpeed)
}

// openness is from 0, for a kick that a rival will cut off, to 1 for one that none can reach.
func (v *view) openness(from, to vector) float64 {
	const reachPerPx = 0.16 // how far a rival moves aside while the ball rolls 1 px
	open := 1.0
	for _, rival := range v.rivals {
		if gap, along := rival.at.toSegment(from, to); along > 0 {
			open = min(open, gap/(kickRange+along*reachPerPx))
		}
	}
	return open * open
}

func (v *view) nearestRival(to vector) float64 {
	nearest := math.Inf(1)
	for _, rival := range v.rivals {
		nearest = min(nearest, rival.at.to(to).length())
	}
	return nearest
}
