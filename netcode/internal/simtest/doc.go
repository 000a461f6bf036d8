// Package simtest holds the tests of the whole library. They run a server and its clients
// on simulated time and seeded links, so they never sleep and always repeat.
package simtest
