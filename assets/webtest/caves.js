// The twin of caves, in netcode/internal/simtest/vectors/world_test.go.

export function move(chip, { Walk }, { Tiles }) {
  if (Tiles.at(Math.trunc(chip.X + Walk), 3) === 0) chip.X += Walk;
}

export function step(world) {
  const { Tiles } = world.setup;
  for (const chip of world.all()) {
    if (!world.input(chip.id)?.Spin || Tiles.at(Math.trunc(chip.X) + 1, 3) === 0) continue;
    Tiles.set(Math.trunc(chip.X) + 1, 3, 0);
    chip.Tag++;
  }
}
