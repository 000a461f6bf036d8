package sound

import "github.com/ebitengine/purego"

// silenceALSA keeps ALSA from writing sixteen lines to standard error when there is no
// sound card. Its errors still come back through oto.
func silenceALSA() {
	alsa, err := purego.Dlopen("libasound.so.2", purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	if err != nil {
		return
	}
	if setHandler, err := purego.Dlsym(alsa, "snd_lib_error_set_handler"); err == nil {
		purego.SyscallN(setHandler, purego.NewCallback(func() {}))
	}
}
