package football

import (
	"math"
	"math/rand/v2"
	"time"

	"example.com/hindsight/scenes/scene"
)

// skill is what sets the strengths apart.
type skill struct {
	thought time.Duration // between two looks at the game
	tilt    float64       // the most, as a share of full
	wobble  float64       // the standard deviation of its aim, in radians
}

var skills = map[scene.Strength]skill{
	scene.Easy:   {thought: 160 * time.Millisecond, tilt: 0.7, wobble: 0.25},
	scene.Normal: {thought: 90 * time.Millisecond, tilt: 0.86, wobble: 0.12},
	scene.Hard:   {tilt: 1, wobble: 0.04},
}

// wobbleEvery is how often a bot's aim goes off anew. That also breaks up a deadlock between two.
const wobbleEvery = 700 * time.Millisecond

// bot plays from what is on its screen, and has no other line to its team. Each works out all
// the roles in the same way, and so they agree.
type bot struct {
	view
	dice     *rand.Rand
	strength scene.Strength
	phase    scene.Phase

	input            scene.Input
	thought, wobbled time.Duration // when it last did
	wobble           float64
}

func newBot(dice *rand.Rand) scene.Bot { return (&bot{dice: dice, strength: scene.Normal}).play }

func (b *bot) play(frame scene.Frame) scene.Input {
	b.strength = b.strength.After(frame)
	for _, event := range frame.Events {
		if board, ok := event.Value.(scene.Board); ok {
			b.phase = board.Phase
		}
	}
	skill := skills[b.strength]
	// A restarted host's time begins anew, hence the absolute values.
	if (frame.Time - b.thought).Abs() < skill.thought {
		return b.input
	}
	if (frame.Time - b.wobbled).Abs() >= wobbleEvery {
		b.wobbled, b.wobble = frame.Time, b.dice.NormFloat64()*skill.wobble
	}
	b.thought, b.input = frame.Time, scene.Input{}
	if !b.see(frame) || b.stance.Has(scene.Frozen) {
		return b.input
	}
	want, kick := b.decide()
	// It pushes against its own drift, and eases off as the two agree.
	push := b.me.speed.times(0.8).to(want)
	push = push.unit().times(min(push.length()*2.5, skill.tilt) * scene.FullTilt * b.turn)
	b.input = scene.Input{SteerX: int8(math.Round(push.x)), SteerY: int8(math.Round(push.y)), Dash: kick && !b.stance.Has(scene.Spent)}
	return b.input
}

// decide returns the velocity that the bot wants, and whether it kicks.
func (b *bot) decide() (want vector, kick bool) {
	// Outside a match it leaves the ball to the people.
	playing := b.phase != scene.Lobby && b.phase != scene.Scored && !b.stance.Has(scene.Barred)
	chaser := b.chaser()
	if playing && chaser == b.me.owner {
		return b.chase()
	}
	// The others take their posts in the order of their distance from the goal.
	rank, others, goal := 0, 0, vector{-b.line, 0}
	depth := func(p mover) float64 { return p.at.to(goal).length() + float64(p.owner)/100 }
	for _, mate := range b.mates {
		if mate.owner != chaser || !playing {
			if others++; depth(mate) < depth(b.me) {
				rank++
			}
		}
	}
	role := roles[min(others, maxSide-1)][min(rank, maxSide-1)]
	return b.runTo(b.station(role)), b.inReach() && b.me.at.to(b.ball.at).unit().x > 0.3
}

// chaser returns who of the team goes for the ball: the quickest to get behind it.
func (v *view) chaser() uint16 {
	cost := func(p mover) float64 {
		const detour = 25 // ticks to get round the ball
		at, ticks := v.intercept(p)
		return ticks + detour*(1-p.at.to(at).unit().x)/2 + float64(p.owner)/100
	}
	best, least := v.me.owner, cost(v.me)
	for _, mate := range v.mates {
		if c := cost(mate); c < least {
			best, least = mate.owner, c
		}
	}
	return best
}

// role is the job of a player who does not chase.
type role int

const (
	keeper role = iota
	defender
	sweeper
	midfielder
	forward
	winger
)

// roles holds the jobs, from the back, for one such player, for two, and so on.
var roles = [maxSide][]role{
	{keeper},
	{keeper, forward},
	{keeper, defender, forward},
	{keeper, defender, midfielder, forward},
	{keeper, defender, midfielder, forward, winger},
	{keeper, sweeper, defender, midfielder, forward, winger},
}

// station returns where a role is played.
func (v *view) station(role role) vector {
	goal, ball := vector{-v.line, 0}, v.path[5]
	out := goal.to(ball)
	// The far side of the pitch from the ball is where there is room.
	across := -math.Copysign(1, ball.y)
	switch role {
	case keeper: // comes out while the ball is in the other half
		for i := 1; i < len(v.path); i++ {
			if at := v.path[i]; at.x < 45-v.line && math.Abs(at.y) < v.post+ballRadius && v.ball.speed.x < -1 {
				return at
			}
		}
		return goal.plus(out.unit().times(35 + 0.7*max(0, out.length()-v.line)))
	case sweeper:
		return goal.plus(out.times(0.35))
	case defender: // between the ball and the goal
		return goal.plus(out.times(0.55))
	case midfielder: // for what comes loose
		return vector{max(ball.x-70, 90-v.line), ball.y + across*v.side*0.55}
	case forward: // free for a pass
		return vector{min(ball.x+150, v.line-130), across * v.post * 1.1}
	default:
		return vector{min(ball.x+230, v.line-80), -across * v.side * 0.5}
	}
}

// runTo returns the velocity that takes the bot to a place, and stops it there.
func (v *view) runTo(target vector) vector {
	const braking = 12 // ticks
	way := v.me.at.to(target)
	return way.unit().times(min(way.length()/braking, runSpeed))
}

func (v *view) inReach() bool {
	const soon = 3 // ticks
	return v.me.at.plus(v.me.speed.times(soon)).to(v.ball.at.plus(v.ball.speed.times(soon))).length() < kickRange+4 ||
		v.me.at.to(v.ball.at).length() < kickRange
}
