// Package prediction tests prediction, rewinding and identifiers through the public API, on
// simulated time.
package prediction
