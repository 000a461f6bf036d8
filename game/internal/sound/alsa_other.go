//go:build !linux

package sound

// silenceALSA has nothing to do where there is no ALSA.
func silenceALSA() {}
