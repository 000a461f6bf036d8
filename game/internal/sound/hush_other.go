//go:build !linux

package sound

// hush has nothing to do where there is no ALSA.
func hush() {}
