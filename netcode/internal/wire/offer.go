package wire

import "bytes"

// IsOffer reports whether a WebSocket's first message asks for WebRTC, in place of a hello.
// Package webrtc reads the rest.
func IsOffer(b []byte) bool { return bytes.HasPrefix(b, []byte(`{"offer":`)) }
