package replicate

import (
	"math"
	"testing"
)

// WebRTC resends a lost datagram, which is then acked after all, a round trip late.
func TestAPacketThatIsAckedLateCountsAgainstLayersAlone(t *testing.T) {
	const lateBy, every = 8, 5
	s, late, lost := &Stream{}, int64(0), int64(0)
	for s.count < 1000 {
		s.count++
		s.packets[s.count%sentPackets] = packet{acked: s.count%every != 0}
		if p := s.packet(s.count - lateBy); p != nil {
			p.acked = true
		}
		late, lost = late+s.missing(s.count, lateAfter), lost+s.missing(s.count, ackBits)
		s.newestAck = s.count
	}
	if math.Abs(float64(late)-1000/every) > 1 || lost != 0 {
		t.Errorf("of 1,000 packets %d are late and %d lost", late, lost)
	}
}
