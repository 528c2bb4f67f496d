package cpu

import "math"

// orderedBits turns a float32 into an integer of the same order, or back. Integers have minima and maxima without a branch.
func orderedBits(bits int32) int32 { return bits ^ int32(uint32(bits>>31)>>1) }

func keyOf(v float32) int32 { return orderedBits(int32(math.Float32bits(v))) }

func valueOf(key int32) float32 { return math.Float32frombits(uint32(orderedBits(key))) }

// leastValues is a max-heap of the k least values seen. A short one is sorted, since a pass without branches is then faster than a sift.
type leastValues[T int32 | int64] []T

func (h leastValues[T]) reset(greatest T) {
	for i := range h {
		h[i] = greatest
	}
}

// add offers v to the heap, and returns the k-th least value so far.
func (h leastValues[T]) add(v T) T {
	const mostSorted = 32
	if v >= h[0] {
		return h[0]
	}
	if len(h) <= mostSorted {
		for i, next := range h[1:] {
			h[i] = max(next, min(h[i], v))
		}
		h[len(h)-1] = min(h[len(h)-1], v)
		return h[0]
	}
	i := 0
	for child := 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1] > h[child] {
			child++
		}
		if h[child] <= v {
			break
		}
		h[i], i = h[child], child
	}
	h[i] = v
	return h[0]
}

// keyed has a row's number or place in its low half. Its high half orders it by a value.
type keyed int64

func newKeyed(v float32, number int32) keyed { return keyed(keyOf(v))<<32 | keyed(uint32(number)) }

func (k keyed) value() float32 { return valueOf(int32(k >> 32)) }

func (k keyed) number() int32 { return int32(k) }

// selectLeast moves the n least values to the front, by quickselect. No two are equal. The partition is Lomuto's, written
// without a branch, which could not be predicted.
func selectLeast(part []keyed, n int) {
	for random := uint64(len(part)); n > 0 && n < len(part); {
		var three [3]keyed
		for i := range three {
			random = random*6364136223846793005 + 1442695040888963407
			three[i] = part[(random>>32)*uint64(len(part))>>32]
		}
		pivot, below := max(min(three[0], three[1]), min(max(three[0], three[1]), three[2])), 0
		for i, v := range part {
			part[i], part[below] = part[below], v
			if v <= pivot {
				below++
			}
		}
		if n < below {
			part = part[:below]
		} else {
			part, n = part[below:], n-below
		}
	}
}
