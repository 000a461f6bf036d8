package netcode

import (
	"testing"

	"example.com/hindsight/netcode/internal/transport/lan"
)

func FuzzSearchAnswer(f *testing.F) {
	f.Add([]byte(`{"game":"g","about":"a\u001b[2J","players":-1,"max_players":2}`))
	f.Fuzz(func(t *testing.T, b []byte) {
		if host, _ := parseAnswer(lan.Found{Description: b}, "g"); host.Players < 0 || host.About != CleanText(host.About, maxAbout) {
			t.Errorf("%+v", host)
		}
	})
}
