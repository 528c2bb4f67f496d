package stream

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

// Checksum is a CRC-32 of rows that does not depend on how they were cut into batches or shares. So a checkpoint can be
// resumed with another number of ranks, or in memory.
type Checksum struct {
	Rows           int
	Values, Labels Section
	Remainders     map[int]Section
	Targets        []Section
}

// Section is the CRC of some bytes, with their number.
type Section struct {
	CRC   uint32
	Bytes int64
}

func sectionOf(data []byte) Section { return Section{crc32.ChecksumIEEE(data), int64(len(data))} }

// then gives the section of a's bytes followed by b's: a·x^(8·bytes) + b, modulo the polynomial.
func (a Section) then(b Section) Section {
	const one = 1 << 31 // the bits are reflected
	crc := a.CRC
	for power, n := uint32(one>>8), b.Bytes; n > 0; power, n = multiply(power, power), n>>1 {
		if n&1 != 0 {
			crc = multiply(crc, power)
		}
	}
	return Section{crc ^ b.CRC, a.Bytes + b.Bytes}
}

func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}

// zeros is the section of count float64 zeros.
func zeros(count int) (s Section) {
	for run := sectionOf(make([]byte, 8)); count > 0; run, count = run.then(run), count>>1 {
		if count&1 != 0 {
			s = s.then(run)
		}
	}
	return s
}

func sectionOfColumn(column []float64) (s Section) {
	for part := range slices.Chunk(column, 1<<13) {
		data, _ := binary.Append(nil, binary.LittleEndian, part) // it takes any float64s
		s = s.then(sectionOf(data))
	}
	return s
}

// ChecksumOf takes rows on the host.
func ChecksumOf(data nets.Data) Checksum {
	c := Checksum{Rows: data.Rows, Values: sectionOf(vk.Bytes(data.Values)), Remainders: map[int]Section{}}
	for j, remainders := range data.Remainders {
		c.Remainders[j] = sectionOfColumn(remainders)
	}
	for _, column := range data.Targets {
		c.Targets = append(c.Targets, sectionOfColumn(column))
	}
	var text []byte
	for labels := range slices.Chunk(data.Labels, 1<<13) {
		for _, label := range labels {
			text = append(append(text, label...), 0)
		}
		c.Labels, text = c.Labels.then(sectionOf(text)), text[:0]
	}
	return c
}

// Add takes in the rows that follow. Rows without a feature's remainders count as having zeros.
func (c *Checksum) Add(more Checksum) {
	joined := map[int]Section{}
	for _, j := range slices.AppendSeq(slices.Collect(maps.Keys(c.Remainders)), maps.Keys(more.Remainders)) {
		joined[j] = c.remainders(j).then(more.remainders(j))
	}
	for t, target := range more.Targets {
		if t == len(c.Targets) {
			c.Targets = append(c.Targets, Section{})
		}
		c.Targets[t] = c.Targets[t].then(target)
	}
	c.Rows, c.Values, c.Labels, c.Remainders = c.Rows+more.Rows, c.Values.then(more.Values), c.Labels.then(more.Labels), joined
}

func (c *Checksum) remainders(feature int) Section {
	if s, has := c.Remainders[feature]; has {
		return s
	}
	return zeros(c.Rows)
}

// After is the CRC of some bytes, and then the values, the remainders of the precise features, the targets and the labels.
func (c *Checksum) After(first []byte, precise []int) uint32 {
	s := sectionOf(first).then(c.Values)
	for _, j := range precise {
		s = s.then(c.Remainders[j])
	}
	for _, target := range c.Targets {
		s = s.then(target)
	}
	return s.then(c.Labels).CRC
}

func (c *Checksum) total() uint32 { return c.After(nil, slices.Sorted(maps.Keys(c.Remainders))) }
