package fcs

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Values gives one channel's scale value in each of some events' records.
func (d *DataSet) Values(values []float64, records []byte, channel int) {
	c := &d.Channels[channel]
	d.linearValues(values, records, c)
	for i := 0; c.gain != 1 && i < len(values); i++ {
		values[i] /= c.gain
	}
}

// linearValues undoes logarithmic amplification, and leaves the gain.
func (d *DataSet) linearValues(values []float64, records []byte, c *Channel) {
	if len(values) == 0 {
		return
	}
	records, step := records[c.offset:], d.EventBytes
	switch c.dataType {
	case 'F':
		for i := range values {
			word := binary.LittleEndian.Uint32(records[i*step:])
			if d.bigEndian {
				word = bits.ReverseBytes32(word)
			}
			values[i] = float64(math.Float32frombits(word))
		}
	case 'D':
		for i := range values {
			values[i] = math.Float64frombits(d.word(records[i*step:][:8]))
		}
	default:
		for i := range values {
			values[i] = float64(d.word(records[i*step:][:c.bytes]) & c.mask)
		}
	}
	for i := 0; c.decades != 0 && i < len(values); i++ {
		values[i] = c.atZero * math.Pow(10, c.decades*values[i]/c.valueRange)
	}
}

// word reads up to eight bytes in the data set's order.
func (d *DataSet) word(field []byte) (word uint64) {
	for _, b := range field {
		word = word<<8 | uint64(b)
	}
	if d.bigEndian {
		return word
	}
	return bits.ReverseBytes64(word) >> (64 - 8*len(field))
}
