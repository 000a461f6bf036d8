package lobby

import (
	"strings"
	"testing"
	"time"

	"example.com/hindsight/netcode/internal/server/room"
	"example.com/hindsight/netcode/internal/wire"
)

func TestTheLogHasNoCodeOfAPrivateRoom(t *testing.T) {
	r := newRig(0, "")
	r.MaxOpenedRooms = 1
	code, err := r.Open(room.Options{Private: true, MaxPlayers: 1})
	if err != nil {
		t.Fatal(err)
	}
	r.greet("192.0.2.1", wire.Hello{Room: code})
	wantBye(t, r.greet("192.0.2.2", wire.Hello{Room: code}), wire.CodeFull, code)
	wantBye(t, r.greet("192.0.2.3", wire.Hello{Room: code + "A"}), wire.CodeNoRoom, code)
	r.clock.Advance(time.Second)
	if log := r.log.String(); strings.Contains(log, code) || !strings.Contains(log, "room=private-1") || strings.Count(log, "refused") != 2 {
		t.Errorf("with the code %s, the log is:\n%s", code, log)
	}
}
