package session

import "testing"

func TestAPastedJoinCommandIsAnAddress(t *testing.T) {
	for text, want := range map[string]string{
		"my-join.example":                               "my-join.example:7777",
		"game -join 192.0.2.1:9 -name Ann":              "192.0.2.1:9",
		"./game --join=example.com":                     "example.com:7777",
		"run `game -join 192.0.2.1 -room 2`.":           "192.0.2.1:7777/?room=2",
		"game --room='2' -join 'http://a.test/?room=1'": "ws://a.test/ws?room=2",
	} {
		if got, err := ParseAddress(text); got != want {
			t.Errorf("%q gave %q, %v; want %s", text, got, err, want)
		}
	}
}
