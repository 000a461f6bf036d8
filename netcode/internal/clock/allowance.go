package clock

import (
	"time"

	"golang.org/x/time/rate"
)

// Allowance lets something happen Burst times at once, and then once each Every,
// by the times of any Clock.
type Allowance struct {
	Burst int
	Every time.Duration

	limiter *rate.Limiter
}

// Take reports whether it may happen at now, and if so counts it.
func (a *Allowance) Take(now time.Duration) bool {
	if a.limiter == nil {
		a.limiter = rate.NewLimiter(rate.Every(a.Every), a.Burst)
	}
	return a.limiter.AllowN(time.Unix(0, 0).Add(now), 1)
}
