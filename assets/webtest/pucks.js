// The twin of the game in netcode/internal/simtest/vectors/step_test.go.

const [STRIKER, BALL, DART] = [0, 1, 2];

export function move(puck, { Walk }) {
  puck.X += Walk / 0.7;
  puck.Charge += 0.001;
}

export const predict = (own, puck) => puck.Tag === BALL && Math.abs(puck.X - own.X) < 60;

export function step(world) {
  if (!world.setup?.Speed) return;
  for (const puck of world.all()) {
    if (puck.Tag === STRIKER) strike(world, puck);
    else if (puck.Tag === BALL) roll(world, puck);
    else if (puck.Tag === DART) fly(world, puck);
  }
}

function strike(world, puck) {
  const input = world.input(puck.id);
  if (world.late(puck.id) || !input) return;
  puck.Timer = Math.max(puck.Timer - 1, 0);
  if (input.Spin && !puck.Timer) {
    puck.Timer = 12;
    world.spawn(puck.id, { Tag: DART, X: puck.X, V: 4.3, Timer: 25 });
    world.emit(puck.id, "bell", { N: 1 });
  }
  for (const other of world.all()) if (other.Tag === BALL && Math.abs(other.X - puck.X) < 5) other.V = input.Walk;
}

function roll(world, puck) {
  const { X, V, Turn, "Tilt.X": x, "Tilt.W": w } = puck;
  Object.assign(puck, {
    X: X + V,
    Y: 10.1,
    V: V / 1.02,
    Turn: Turn + V / 8,
    "Tilt.X": x + w / 16,
    "Tilt.W": w - x / 16,
  });
  if (Math.abs(puck.X) > 90) {
    puck.X = 0;
    world.teleport(puck.id);
  }
}

function fly(world, puck) {
  puck.X += puck.V;
  for (const { id, Tag } of world.known()) {
    const seen = world.seen(puck["Origin.By"], id);
    if (seen && Tag % 2 === 1 && Math.abs(seen.X - puck.X) < 3) {
      world.emit(puck.id, "bell", { N: 2 });
      return world.remove(puck.id);
    }
  }
  if (!--puck.Timer) world.remove(puck.id);
}
