package handshake

import (
	"syscall/js"
	"time"
)

// subtle is WebCrypto, which a page on plain http lacks. Go's own PBKDF2 takes seconds in
// wasm, and holds up the page meanwhile.
var subtle = js.Global().Get("crypto").Get("subtle")

// StretchWithin is how much longer than usual a first join with a password may take.
func StretchWithin() time.Duration {
	if subtle.Truthy() {
		return 0
	}
	return 30 * time.Second
}

func stretch(password string, s salt) []byte {
	if !subtle.Truthy() {
		return stretchInGo(password, s)
	}
	array := js.Global().Get("Uint8Array")
	bytes := func(b []byte) js.Value {
		v := array.New(len(b))
		js.CopyBytesToJS(v, b)
		return v
	}
	base := await(subtle.Call("importKey", "raw", bytes([]byte(password)), "PBKDF2", false, []any{"deriveBits"}))
	algorithm := map[string]any{"name": "PBKDF2", "hash": "SHA-256", "salt": bytes(s[:]), "iterations": rounds}
	key := make([]byte, KeySize)
	js.CopyBytesToGo(key, array.New(await(subtle.Call("deriveBits", algorithm, base, 8*KeySize))))
	return key
}

// await returns the value of a promise that cannot fail.
func await(promise js.Value) js.Value {
	result := make(chan js.Value, 1)
	then := js.FuncOf(func(_ js.Value, args []js.Value) any {
		result <- args[0]
		return nil
	})
	defer then.Release()
	promise.Call("then", then)
	return <-result
}
