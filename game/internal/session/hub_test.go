package session

import (
	"strings"
	"testing"

	"example.com/hindsight/netcode"
)

func TestJoiningAHubWithoutACodeSaysWhatIsMissing(t *testing.T) {
	hub, err := StartHub(HubOptions{Listen: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	defer hub.Close()
	client, err := Join("http://"+hub.Addr().String(), netcode.ClientOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if err := client.Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "add the host's code to its address, as in /7K3M-9XPD-4RTW") {
		t.Error(err)
	}
}
