// Package vectors holds the tests that write assets/webtest/vectors: all that goes into a Go
// client and all that comes out, to which Node's tests hold the JavaScript client.
package vectors
