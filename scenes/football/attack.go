package football

import "math"

// shotRange, in px, is how far a kicked ball rolls while it is still quick.
const shotRange = 380

// chase takes the bot behind the ball, and has it kick when that would send the ball well.
func (b *bot) chase() (want vector, kick bool) {
	ball, ticks := b.intercept(b.me)
	target, dribble := b.aim(ball)
	sin, cos := math.Sincos(b.wobble)
	way := ball.to(target).unit()
	way = vector{way.x*cos - way.y*sin, way.x*sin + way.y*cos}

	if b.inReach() {
		foot := b.me.at.to(b.ball.at).unit()
		flight := b.ball.speed.plus(foot.times(kickSpeed)).unit()
		pressed := b.nearestRival(b.ball.at) < 2*kickRange
		kick = b.onTarget(flight) || !dribble && flight.dot(way) > 0.97 ||
			pressed && (flight.dot(way) > 0.85 || b.ball.at.x < -b.line/2 && flight.x > 0)
	}

	// Straight at the ball once lined up. Until then to a place behind it, round it if need be.
	from := ball.to(b.me.at)
	behind, aside := -from.dot(way), from.plus(way.times(-from.dot(way)))
	switch {
	case behind > 0 && aside.length() < 0.35*behind:
		return b.me.at.to(ball.plus(way.times(-playerRadius))).unit().times(runSpeed), kick
	case behind < ballRadius && aside.length() < kickRange+8:
		if aside.length() < 1 {
			aside = vector{-way.y, way.x}
		}
		ball = ball.plus(aside.unit().times(kickRange + 8)).plus(way.times(-playerRadius))
	default:
		ball = ball.plus(way.times(-kickRange))
	}
	want = b.runTo(ball).times(1.5)
	if ticks < 10 {
		want = want.plus(b.ball.speed.times(0.5))
	}
	return want, kick
}

// onTarget reports whether a kick that way would go in, as far as the bot can tell.
func (b *bot) onTarget(flight vector) bool {
	distance := (b.line - b.ball.at.x) / flight.x
	end := b.ball.at.plus(flight.times(distance))
	return flight.x > 0 && distance < shotRange && math.Abs(end.y+b.wobble*distance) < b.post-ballRadius &&
		b.openness(b.ball.at, end) > 0.4
}

// aim picks the best place to send the ball from where the bot will meet it: into the goal, to a
// team-mate, or up the pitch. dribble says that it should be run there, not kicked.
func (v *view) aim(ball vector) (target vector, dribble bool) {
	best, approach := math.Inf(-1), v.me.at.to(ball).unit()
	// A way that needs no running round the ball is worth more when a rival is near.
	haste := 0.25 + 0.6*max(0, 1-v.nearestRival(ball)/160)
	consider := func(to vector, worth float64, run bool) {
		if worth += haste * approach.dot(ball.to(to).unit()); worth > best {
			best, target, dribble = worth, to, run
		}
	}
	for _, share := range [...]float64{-0.65, 0, 0.65} {
		goal := vector{v.line, share * v.post}
		open, distance := v.openness(ball, goal), ball.to(goal).length()
		if distance < shotRange {
			consider(goal, 0.7+open*(1.6-distance/shotRange), false)
		} else {
			consider(goal, 0.3+0.5*v.openness(ball, ball.plus(ball.to(goal).unit().times(150))), v.nearestRival(ball) > 110)
		}
	}
	for _, mate := range v.mates {
		to := mate.at.plus(mate.speed.times(15)).plus(vector{kickRange, 0})
		if way := ball.to(to); way.length() > 90 && way.length() < shotRange && to.x > -v.line/2 {
			consider(to, v.openness(ball, to)*(0.85+0.6*way.x/shotRange), false)
		}
	}
	for _, y := range [...]float64{-v.side, v.side} { // off a touchline, past a rival
		if to := (vector{ball.x + math.Abs(y-ball.y) + 40, y}); to.x < v.line-120 {
			consider(to, 0.65*v.openness(ball, to), false)
		}
	}
	return target, dribble
}
