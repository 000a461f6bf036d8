package record

import (
	"bytes"

	"example.com/hindsight/netcode/internal/wire"
)

// fromVersion1 returns an entry of a version 1 recording as the present version would hold it.
func fromVersion1(e Entry) Entry {
	if e.Kind != Message || !bytes.HasPrefix(e.Bytes, []byte(`{"welcome":`)) {
		return e
	}
	if m, err := wire.ParseMessage(e.Bytes); err == nil && m.Welcome != nil {
		// Parts had no tail. Their bodies held private fields like any other.
		for i := range m.Welcome.Entity {
			m.Welcome.Entity[i].Owner = false
		}
		e.Bytes = m.Marshal()
	}
	return e
}
