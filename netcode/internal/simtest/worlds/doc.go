// Package worlds tests tables, grids, checkpoints and handovers on simulated time.
package worlds
