//go:build !js

package handshake

import "time"

// StretchWithin is how much longer than usual a first join with a password may take.
func StretchWithin() time.Duration { return 0 }

func stretch(password string, s salt) []byte { return stretchInGo(password, s) }
