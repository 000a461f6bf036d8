package menu

import (
	"testing"

	"example.com/hindsight/game/internal/session"
	"example.com/hindsight/netcode"
)

func TestAChoiceGetsTheHubOnlyIfItNeedsOne(t *testing.T) {
	const url, code = "hub.example.com", "7k3m 9xpd 4rtw"
	for _, c := range []struct {
		field       string
		invite      bool
		given, want Choice
		ok          bool
	}{
		{"hub.example.com", true, Choice{}, Choice{Via: session.Via{URL: url}}, true},
		{"hub.example.com", false, Choice{}, Choice{}, true},
		{"hub.example.com", false, Choice{Address: code}, Choice{Address: code, Via: session.Via{URL: url}}, true},
		{"hub.example.com", true, Choice{Address: "192.168.1.20"}, Choice{Address: "192.168.1.20"}, true},
		{field: "", given: Choice{Address: code}},
		{field: "ftp://hub.example.com", invite: true},
	} {
		m := New(nil, "", netcode.ClientOptions{}, func(string) {})
		m.SetHub(c.field)
		m.hub.invite = c.invite
		got := c.given
		if ok := m.withHub(&got); ok != c.ok || ok && got != c.want || !ok && m.notice == "" {
			t.Errorf("%+v gives %+v, %v, with the notice %q", c, got, ok, m.notice)
		}
	}
}
