package invite

import (
	"crypto/ed25519"
	"strings"
	"testing"
)

const port = 7777

var texts = map[string]string{
	"https://hub.example.com/7K3M-9XPD-4RTW":   "https://hub.example.com/7K3M-9XPD-4RTW",
	"HTTP://Hub.Example.com:80/a/7k3m9xpd4rtw": "http://hub.example.com:80/a/7K3M-9XPD-4RTW",
	"hub.example.com/7oil 9xpd%204rtw":         "http://hub.example.com:7777/7011-9XPD-4RTW",
	"[2001:db8::1]/7K3M-9XPD-4RTW":             "http://[2001:db8::1]:7777/7K3M-9XPD-4RTW",
	"hub.example.com/7K3M-9XP-4RTW":            "mistyped",
	"hub.example.com/7K3M-9XPU-4RTW":           "mistyped",
	"7K3M-9XPD-4RTW":                           "other",
	"http://7K3M-9XPD-4RTW":                    "other",
	"wss://example.com/7K3M-9XPD-4RTW":         "other",
	"https://example.com/2024-demo-game/":      "other",
	"https://example.com/2024-summer-cup":      "other",
	"https://example.com/game-room-nine":       "other",
	"https://example.com:99999/7K3M-9XPD-4RTW": "other",
}

func TestInvitationsAreToldFromOtherAddresses(t *testing.T) {
	for text, want := range texts {
		invitation, ok, err := Parse(text, port)
		got := invitation.String()
		if err != nil {
			got = "mistyped"
		} else if !ok {
			got = "other"
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

// Hosts and hubs of different releases must agree on it.
func TestTheCodeOfAKeyNeverChanges(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public().(ed25519.PublicKey)
	if code := CodeOf(key); code != "4PJF-YTQC-0143" {
		t.Errorf("got %s", code)
	}
}

func FuzzParse(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if hub, err := ParseHub(text, port); err == nil && !strings.HasSuffix(hub, "/") {
			t.Errorf("%q gives the hub %q", text, hub)
		}
		if invitation, ok, err := Parse(text, port); ok && err == nil {
			if again, _, _ := Parse(invitation.String(), port); again != invitation {
				t.Errorf("%q gives %v, and that gives %v", text, invitation, again)
			}
		}
	})
}
