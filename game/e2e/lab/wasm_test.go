//go:build lab && linux

package lab_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hindsight/game/e2e/lab"
)

var wasm = flag.Bool("wasm", false, "run the test that compiles a client to WebAssembly")

const wasmPage = `<!doctype html><script src="wasm_exec.js"></script><script type="module">
	const go = new Go()
	go.run((await WebAssembly.instantiateStreaming(fetch("client.wasm"), go.importObject)).instance)
</script>`

func TestAGoClientInWasmGetsDatagramsAndOutlivesBlockedUDP(t *testing.T) {
	if !*wasm {
		t.Skip("give -wasm")
	}
	l := lab.New(t)
	program := filepath.Join(t.TempDir(), "client.wasm")
	l.Check(lab.Outside(func() error {
		build := exec.Command("go", "build", "-o", program, "./testdata/wasmclient")
		build.Env, build.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
		return build.Run()
	}))
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	l.Check(err)

	server, player, link := l.Pair(lab.Conditions{})
	server.Host(l.Game(), "-headless", "-scene", "circle", "-entities", "20")
	routes := http.NewServeMux()
	routes.Handle("/ws", proxyTo(server))
	routes.Handle("/client.wasm", http.FileServer(http.Dir(filepath.Dir(program))))
	routes.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(strings.TrimSpace(string(goroot)), "lib/wasm"))))
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, wasmPage) })
	front := serveOn(t, l, server, server.Addr.String()+":80", routes)
	front.Start()

	page := watchChromium(t, l, player, front.URL)
	for _, transport := range []string{"webrtc", "websocket", "webrtc"} {
		link.Set(lab.Conditions{NoUDP: transport == "websocket"})
		page.awaitTransport(transport)
		from := page.now()
		page.until("input by "+transport, func() bool { return stretch(page.samples[from:]).grown(inputsOf) > 30 })
	}
}
