package snapshot

// coder is a binary arithmetic coder that runs in either direction. Each method
// takes the value to write, which reading ignores, and returns the value that was
// written or read. So one description of the format serves both ends.
type coder struct {
	reading   bool
	low, high uint32 // the interval that the bits so far have narrowed down to
	code      uint32 // reading: the next four bytes
	padded    int    // reading: zeros taken from beyond the end
	bytes     []byte // written so far, or left to read
}

// odds learns how likely a bit is to be 1. The zero value says one half.
type odds struct {
	lean int16 // the probability in 65536ths, less one half
	seen uint8
}

// learning[n] is 65536/(n+2): at first odds are a plain average, which suits
// packets of a few hundred bits, and later they forget slowly.
var learning = func() (rates [64]uint32) {
	for n := range rates {
		rates[n] = 65536 / uint32(n+2)
	}
	return rates
}()

func (c *coder) startWriting(into []byte) { *c = coder{high: 1<<32 - 1, bytes: into} }

// finish returns the bytes written. The reader pads them with zeros, so one more
// byte puts the code inside the interval.
func (c *coder) finish() []byte { return append(c.bytes, byte(c.low>>24)+1) }

func (c *coder) startReading(from []byte) {
	*c = coder{reading: true, high: 1<<32 - 1, bytes: from}
	for range 4 {
		c.pull()
	}
}

func (c *coder) pull() {
	c.code <<= 8
	if len(c.bytes) > 0 {
		c.code |= uint32(c.bytes[0])
		c.bytes = c.bytes[1:]
	} else {
		c.padded++
	}
}

// overrun reports whether reading has gone on beyond what a writer can have meant.
func (c *coder) overrun() bool { return c.padded > 3 }

// evenChance is one half, in the 65536ths of odds.chance.
const evenChance = 1 << 15

func (o *odds) chance() uint32 { return uint32(int32(o.lean) + evenChance) }

func (o *odds) learnOne() {
	o.lean += int16((65535 - o.chance()) * learning[o.seen&63] >> 16)
	o.count()
}

func (o *odds) learnZero() {
	o.lean -= int16(o.chance() * learning[o.seen&63] >> 16)
	o.count()
}

func (o *odds) count() {
	if o.seen < 63 {
		o.seen++
	}
}

// split returns the last code of the interval that stands for a 1.
func split(low, high, chance uint32) uint32 { return low + (high-low)>>12*(chance>>4) }

// settled reports whether all codes of the interval have the same leading byte.
func settled(low, high uint32) bool { return low^high < 1<<24 }

// bit codes one bit by o, and teaches o.
func (c *coder) bit(o *odds, one bool) bool {
	at := split(c.low, c.high, o.chance())
	if c.reading {
		one = c.code <= at
	}
	if one {
		c.high = at
		o.learnOne()
	} else {
		c.low = at + 1
		o.learnZero()
	}
	if settled(c.low, c.high) {
		c.shift()
	}
	return one
}

// shift moves on by the leading bytes that are settled.
func (c *coder) shift() {
	if !c.reading {
		c.low, c.high = c.emit(c.low, c.high)
	}
	for settled(c.low, c.high) {
		c.pull()
		c.low, c.high = c.low<<8, c.high<<8|0xff
	}
}

// numbers learns the sizes and signs of one kind of number.
type numbers struct {
	longer   [32]odds // whether the magnitude has more than n bits
	negative odds
}

// number codes the bit length of the magnitude in unary, then the sign, then the
// magnitude's lower bits at even odds.
func (c *coder) number(n *numbers, value int32) int32 {
	if c.reading {
		return c.readNumber(n)
	}
	c.writeNumber(n, value)
	return value
}

// change codes a field as its difference from base. Writing does not touch the field.
func (c *coder) change(n *numbers, field *int32, base int32) {
	if c.reading {
		*field = base + c.readNumber(n)
	} else {
		c.writeNumber(n, *field-base)
	}
}

func (c *coder) readNumber(n *numbers) int32 {
	length := 0
	for length < 32 && c.bit(&n.longer[length], false) {
		length++
	}
	if length == 0 {
		return 0
	}
	negative := c.bit(&n.negative, false)
	magnitude := int32(1)
	for range length - 1 {
		magnitude <<= 1
		if c.bit(&odds{}, false) {
			magnitude++
		}
	}
	if negative {
		return -magnitude
	}
	return magnitude
}

// ages learns which ages of baselines are in use: a binary tree, from node 1.
type ages [Window]odds

func (c *coder) age(tree *ages, value int64) int64 {
	node := int64(1)
	for i := ageBits - 1; i >= 0; i-- {
		if c.bit(&tree[node], value>>i&1 == 1) {
			node = node<<1 | 1
		} else {
			node <<= 1
		}
	}
	return node - Window
}
