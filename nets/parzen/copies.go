package parzen

import (
	"hash/maphash"

	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/vk"
)

// copies counts equal rows, by their hashes.
type copies struct {
	seed    maphash.Seed
	counts  map[uint64]int32
	scratch []float32
}

func countCopies(p model.Patterns) copies {
	c := copies{maphash.MakeSeed(), map[uint64]int32{}, make([]float32, p.Features)}
	for i := range p.Rows {
		c.counts[c.hash(p.Row(i))]++
	}
	return c
}

func (c copies) hash(row []float32) uint64 {
	for j := range c.scratch {
		c.scratch[j] = row[j] + 0 // −0 becomes 0
	}
	return maphash.Bytes(c.seed, vk.Bytes(c.scratch))
}
