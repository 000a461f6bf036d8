//go:build js

// Wasmclient plays the game without drawing it, and offers window.hindsight.totals().
package main

import (
	"encoding/json"
	"log"
	"syscall/js"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/netcode/rtc"
	"example.com/hindsight/scenes/scene"
)

func main() {
	client, err := netcode.Dial(scene.Game(), js.Global().Get("origin").String(), netcode.ClientOptions{Extension: rtc.New(rtc.Options{})})
	if err != nil {
		log.Fatal(err)
	}
	js.Global().Set("hindsight", map[string]any{"totals": js.FuncOf(func(js.Value, []js.Value) any {
		text, _ := json.Marshal(client.Stats().Totals) // it holds only numbers and strings
		return js.Global().Get("JSON").Call("parse", string(text))
	})})
	for range time.Tick(time.Second / netcode.TickRate) {
		client.SetInput(scene.Input{})
		client.Frame()
	}
}
