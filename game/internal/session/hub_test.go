package session

import (
	"errors"
	"net/http"
	"net/http/httptest"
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
	for path, want := range map[string]string{
		"": "add the host's code to its address, as in /7K3M-9XPD-4RTW",
		// A program that cannot read a code takes it for a page's folder.
		"/7K3M-9XPD-4RTW-W/ws": "update it",
	} {
		client, err := Join("ws://"+hub.Addr().String()+path, netcode.ClientOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(client.Wait(t.Context()), client.Close()); err == nil || !strings.Contains(err.Error(), want) {
			t.Error(err)
		}
	}
}

func TestAPersonAtAnUnknownPathOfAHubIsSentToTheCodeField(t *testing.T) {
	hub, err := StartHub(HubOptions{Listen: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	defer hub.Close()
	routes := hub.routes()
	for path, want := range map[string]string{
		"/7K3M-9XPD-4RTW-W.":         "./?code=7K3M-9XPD-4RTW-W.",
		"/7K3M-9XPD-4RTW-W/?watch=1": "./../?code=7K3M-9XPD-4RTW-W%2F&watch=1",
		"/7K3M":                      "./?code=7K3M",
		"/page":                      "./?code=page",
		"/a%2Fb":                     "./?code=a%2Fb",
		"/7K3M-9XPD-4RTW-W":          "",
		"/theme.json":                "",
	} {
		for accept, want := range map[string]string{"text/html,*/*": want, "*/*": ""} {
			request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
			request.Header.Set("Accept", accept)
			routes.ServeHTTP(response, request)
			if got := response.Header().Get("Location"); got != want {
				t.Errorf("%s, accepting %s, leads to %q, want %q", path, accept, got, want)
			}
		}
	}
}
