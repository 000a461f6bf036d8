package replicate

import (
	"math"
	"testing"
	"time"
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
		newlyLate, _ := s.missing(s.count, lateAfter)
		newlyLost, _ := s.missing(s.count, ackBits)
		late, lost = late+newlyLate, lost+newlyLost
		s.newestAck = s.count
	}
	if math.Abs(float64(late)-1000/every) > 1 || lost != 0 {
		t.Errorf("of 1,000 packets %d are late and %d lost", late, lost)
	}
}

func TestBurstsOfLossRuleOutLayersThatAsMuchRandomLossAllows(t *testing.T) {
	const interval = time.Second / 60
	random := layers{packets: 500, lost: 15, buffer: 65 * time.Millisecond}
	bursty := random
	bursty.inRow = 7
	if a, b := random.starved(2, interval), bursty.starved(2, interval); a > starvedBudget || b <= starvedBudget {
		t.Errorf("random loss starves %v of the frames, and bursts %v", a, b)
	}
}
