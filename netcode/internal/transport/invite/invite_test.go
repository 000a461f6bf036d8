package invite

import (
	"crypto/ed25519"
	"errors"
	"strings"
	"testing"
)

const port = 7777

var texts = map[string]string{
	"https://hub.example.com/7K3M-9XPD-4RTW":    "https://hub.example.com/7K3M-9XPD-4RTW-W",
	"HTTP://Hub.Example.com:80/a/7k3m9xpd4rtww": "http://hub.example.com:80/a/7K3M-9XPD-4RTW-W",
	"hub.example.com/7oil 9xpd%204rtw":          "http://hub.example.com:7777/7011-9XPD-4RTW-C",
	"[2001:db8::1]/7K3M-9XPD-4RTW":              "http://[2001:db8::1]:7777/7K3M-9XPD-4RTW-W",
	"hub.example.com/7K3M-9XP-4RTW":             "mistyped",
	"hub.example.com/7K3M-9XPU-4RTW":            "mistyped",
	"http://a.test/7K3M-9XPD-4RTW-W/":           "http://a.test/7K3M-9XPD-4RTW-W",
	"http://a.test/7K3M-9XPD-4RTW/":             "other",
	"http://a.test/AK3M-9XPD-4RTW-W":            "mistyped",
	"http://a.test/7K3M9XPD4RTW":                "mistyped",
	"7K3M-9XPD-4RTW":                            "other",
	"http://7K3M-9XPD-4RTW":                     "other",
	"wss://example.com/7K3M-9XPD-4RTW":          "other",
	"https://example.com/2024-demo-game/":       "other",
	"https://example.com/2024-summer-cup":       "other",
	"https://example.com/game-room-nine":        "other",
	"https://example.com:99999/7K3M-9XPD-4RTW":  "other",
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

func TestAnyWrongOrSwappedCharacterIsCaught(t *testing.T) {
	const right = "7K3M9XPD4RTWW"
	if _, err := ParseCode(right); err != nil {
		t.Fatal(err)
	}
	for i := range right {
		var slips []string
		for _, character := range alphabet {
			slips = append(slips, right[:i]+string(character)+right[i+1:])
		}
		for j := range i {
			swapped := []byte(right)
			swapped[i], swapped[j] = swapped[j], swapped[i]
			slips = append(slips, string(swapped))
		}
		for _, slip := range slips {
			if _, err := ParseCode(slip); slip != right && !errors.Is(err, errCheck) {
				t.Errorf("%s gives %v", slip, err)
			}
		}
	}
}

// Hosts and hubs of different releases must agree on it.
func TestTheCodeOfAKeyNeverChanges(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public().(ed25519.PublicKey)
	if code := CodeOf(key); code != "4PJF-YTQC-0143-M" {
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

func TestANameAloneMeansHTTPSFirst(t *testing.T) {
	for text, want := range map[string]string{
		" Hub.example.com/":      "https://hub.example.com/ http://hub.example.com:7777/", //nolint:gocritic // the space is the point
		"hub.example.com:7777":   "http://hub.example.com:7777/",
		"http://hub.example.com": "http://hub.example.com/",
		"203.0.113.5":            "http://203.0.113.5:7777/",
		"localhost":              "http://localhost:7777/",
	} {
		if got, err := HubURLs(text, 7777); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}
