package session

import "testing"

func TestAPagesLinkForWatchingIsOneForTheDesktopToo(t *testing.T) {
	for address, want := range map[string]bool{
		"http://a.test/?watch=1\n": true, "a.test?room=2&watch": true,
		"http://a.test/?watch=0": false, "a.test?room=watch": false, "watch": false,
	} {
		if got := asksToWatch(address); got != want {
			t.Errorf("%q: %v", address, got)
		}
	}
}
