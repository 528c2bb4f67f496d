package summary

import "math/rand/v2"

// pile is a list that grows in chunks. A slice would hold a quarter more than its values, and leave several times them as garbage.
type pile[T float32 | float64] struct {
	last  []T
	full  [][]T
	count int
}

func (p *pile[T]) add(v T) {
	if len(p.last) == cap(p.last) {
		p.grow()
	}
	p.last, p.count = append(p.last, v), p.count+1
}

func (p *pile[T]) grow() {
	const leastChunk, mostChunk = 2, 1024
	if p.last != nil {
		p.full = append(p.full, p.last)
	}
	p.last = make([]T, 0, min(mostChunk, max(leastChunk, p.count)))
}

func (p *pile[T]) appendTo(values []float64) []float64 {
	for _, chunk := range append(p.full, p.last) {
		for _, v := range chunk {
			values = append(values, float64(v))
		}
	}
	return values
}

// randomHalf keeps each value with a chance of a half, in a new pile. It spoils this one.
func (p *pile[T]) randomHalf(random *rand.PCG) (half pile[T]) {
	for _, chunk := range append(p.full, p.last) {
		kept := 0
		for _, v := range chunk {
			chunk[kept] = v
			kept += int(random.Uint64() & 1) // a branch here would be mispredicted half of the time
		}
		for _, v := range chunk[:kept] {
			half.add(v)
		}
	}
	return half
}
