package snapshot

import "math"

// Meter makes Decode add to bits, which has an element for each column, what that column took.
// Generation also gets what belongs to no field: the plans, and the flags that say that nothing
// has changed. Nil turns that off.
func (c *Codec) Meter(bits []float64) { c.bits = bits }

// charge adds to a column's count the bits that were read since the last charge.
func (c *Codec) charge(column int) {
	if c.bits != nil {
		c.chargeNow(column)
	}
}

func (c *Codec) chargeNow(column int) {
	position := c.coder.position()
	c.bits[column] += position - c.charged
	c.charged = position
}

// position grows by one for each bit of information that is read. Halving the interval takes a bit.
func (c *coder) position() float64 {
	return 8*float64(c.padded-len(c.bytes)) - math.Log2(float64(c.high-c.low)+1)
}
