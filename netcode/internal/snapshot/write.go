package snapshot

import "math/bits"

// A host spends most of its time in this file. Each function writes what calls of coder.bit
// would, but keeps the interval in registers and branches as little as it can.

// writeNumber is the writing half of coder.number.
func (c *coder) writeNumber(n *numbers, value int32) {
	magnitude := uint32(max(value, -value))
	length := bits.Len32(magnitude)
	low, high := c.low, c.high
	for i := range length {
		o := &n.longer[i&31]
		high = split(low, high, o.chance())
		o.learnOne()
		if settled(low, high) {
			low, high = c.emit(low, high)
		}
	}
	if length < 32 {
		o := &n.longer[length]
		low = split(low, high, o.chance()) + 1
		o.learnZero()
		if settled(low, high) {
			low, high = c.emit(low, high)
		}
	}
	if value != 0 {
		negative := uint32(value >> 31)
		low, high = narrow(low, high, n.negative.chance(), negative)
		n.negative.learn(negative)
		for i := length - 2; ; i-- {
			if settled(low, high) {
				low, high = c.emit(low, high)
			}
			if i < 0 {
				break
			}
			low, high = narrow(low, high, evenChance, -(magnitude >> (i & 31) & 1))
		}
	}
	c.low, c.high = low, high
}

// narrow returns the interval after a bit that the processor could not predict. one is all
// ones for a 1, and 0 for a 0.
func narrow(low, high, chance, one uint32) (uint32, uint32) {
	at := split(low, high, chance)
	return low&one | (at+1)&^one, at&one | high&^one
}

// learn is learnOne or learnZero, with one as for narrow.
func (o *odds) learn(one uint32) {
	p := o.chance()
	step := (p ^ one&0xffff) * learning[o.seen&63] >> 16
	o.lean += int16(step&one - step&^one)
	o.count()
}

// repeatZero writes count zeros by one model.
func (c *coder) repeatZero(o *odds, count int) {
	low, high, chance := c.low, c.high, o.chance()
	for ; count > 0 && o.seen < 63; count-- {
		if low = split(low, high, chance) + 1; settled(low, high) {
			low, high = c.emit(low, high)
		}
		o.learnZero()
		chance = o.chance()
	}
	for ; count > 0; count-- {
		if low = split(low, high, chance) + 1; settled(low, high) {
			low, high = c.emit(low, high)
		}
		chance -= chance * slowest >> 16
	}
	c.low, c.high, o.lean = low, high, int16(chance-evenChance)
}

// slowest is the last of the rates of learning.
const slowest = 65536 / (63 + 2)

// repeatZeros writes a zero by each of the models, count times over.
func (c *coder) repeatZeros(models []*odds, count int) {
	low, high := c.low, c.high
	for range count {
		for _, o := range models {
			low = split(low, high, o.chance()) + 1
			o.learnZero()
			if settled(low, high) {
				low, high = c.emit(low, high)
			}
		}
	}
	c.low, c.high = low, high
}

// writeOnLine writes a row that has the plan of the slot before, two baselines, and the same
// held fields as both. It is the usual case of Codec.slot.
func (c *Codec) writeOnLine(row, near, far []int32) {
	w := &c.coder
	low, high := w.low, w.high
	for _, o := range [...]*odds{&c.plans.other, &c.changed} {
		if low = split(low, high, o.chance()) + 1; settled(low, high) {
			low, high = w.emit(low, high)
		}
		o.learnZero()
	}
	near, far = near[:len(row)], far[:len(row)]
	surprise := 0
	for _, column := range c.blended {
		i := column.index
		model := &c.fields[i].fromLine[surprise]
		miss := column.wrap(row[i] - near[i] - c.baseline.onward(column.wrap(near[i]-far[i])))
		if miss != 0 {
			w.low, w.high = low, high
			w.writeNumber(model, miss)
			low, high, surprise = w.low, w.high, grade(miss)
			continue
		}
		o := &model.longer[0]
		if low = split(low, high, o.chance()) + 1; settled(low, high) {
			low, high = w.emit(low, high)
		}
		o.learnZero()
		surprise = 0
	}
	w.low, w.high = low, high
}

// emit writes the leading bytes that are settled, and returns the interval that is left.
func (c *coder) emit(low, high uint32) (uint32, uint32) {
	for settled(low, high) {
		c.bytes = append(c.bytes, byte(low>>24))
		low, high = low<<8, high<<8|0xff
	}
	return low, high
}
