package cpu

import (
	"bytes"
	"context"
	"math/bits"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// art holds categories, for learning or for classifying.
type art struct {
	config kernel.ARTConfig
	stride int
	groups []int32 // the boxes, as simd.FirstResonant reads them
	norms  []int32 // α + |w|
	// coarse holds the top 8 bits of each corner, as simd.NearGroups reads them. Unused lanes hold the largest box, which matches
	// nothing.
	coarse              []byte
	shift, coarseStride int
}

const boxLanes = simd.BoxLanes

func newART(config kernel.ARTConfig, boxes kernel.Boxes) *art {
	a := &art{config: config, stride: config.Stride(), shift: max(0, bits.Len32(uint32(config.Grid))-8), coarseStride: (config.Features + 7) &^ 7}
	for j := range boxes.Len() {
		low, high := boxes.Corners(j, a.stride)
		a.set(j, low, high)
	}
	return a
}

var emptyCoarse = append(make([]byte, 8*boxLanes), bytes.Repeat([]byte{255}, 8*boxLanes)...)

// set replaces a box, or adds one after the last.
func (a *art) set(j int, low, high []int32) {
	size, coarseSize := 2*boxLanes*a.stride, 2*boxLanes*a.coarseStride
	if j == len(a.norms) {
		a.norms = append(a.norms, 0)
		if j%boxLanes == 0 {
			a.groups = append(a.groups[:j/boxLanes*size], make([]int32, size)...)
			a.coarse = append(a.coarse[:j/boxLanes*coarseSize], slices.Repeat(emptyCoarse, a.coarseStride/8)...)
		}
	}
	a.norms[j] = a.config.Norm(low, high)
	for i, lane := 0, a.groups[j/boxLanes*size+j%boxLanes:]; i < len(low); i++ {
		lane[2*i*boxLanes], lane[(2*i+1)*boxLanes] = low[i], high[i]
	}
	for i, lane := 0, a.coarse[j/boxLanes*coarseSize+j%boxLanes*8:]; i < a.coarseStride; i++ {
		at := i&^7*2*boxLanes + i%8
		lane[at+8*boxLanes] = 0
		if i < len(low) {
			lane[at], lane[at+8*boxLanes] = byte(low[i]>>a.shift), byte(high[i]>>a.shift)
		}
	}
}

func (a *art) Close() {}

func (a *art) pattern(patterns []int32, i int) []int32 { return patterns[i*a.stride:][:a.stride] }

func (a *art) classify(ctx context.Context, patterns []int32, matches []kernel.Match) error {
	return parallel.For(ctx, len(matches), a.stride*len(a.norms)/4+16, func(from, to int) {
		scratch := a.newScratch()
		for i := from; i < to; i++ {
			matches[i] = a.search(scratch, a.pattern(patterns, i), a.config.MaxSpan)
		}
	})
}

// searchScratch is one goroutine's working memory.
type searchScratch struct {
	spans  [boxLanes]int32
	coarse []byte
	found  []kernel.Match
}

func (a *art) newScratch() *searchScratch {
	return &searchScratch{coarse: make([]byte, a.coarseStride)}
}

// sievedGroups is the most groups that one call of simd.NearGroups takes.
const sievedGroups = 64

// sieves reports whether it pays to rule out groups on the coarse bytes first.
func (a *art) sieves(groups int) bool { return simd.Vector && a.stride >= 8 && groups >= 3 }

// selective reports whether vigilance is high enough for few boxes to pass the sieve.
func (a *art) selective(maxSpan int32) bool { return maxSpan <= a.config.InputNorm()/4 }

// coarsen keeps the top bits of one or more patterns' values.
func (a *art) coarsen(coarse []byte, x []int32) {
	whole := len(x) &^ 7
	simd.TopBytes(coarse[:whole], x, int32(a.shift))
	for i := whole; i < len(x); i++ {
		coarse[i] = byte(x[i] >> a.shift)
	}
}

// nearGroups returns a bit for each group in [first, end) that may have a span of at most maxSpan. Dropping the low bits adds less
// than 1 to each feature's part of a span, so the bound is raised by the number of features.
func (a *art) nearGroups(coarse []byte, first, end int, maxSpan int32) uint64 {
	return simd.NearGroups(coarse, a.coarse[2*boxLanes*a.coarseStride*first:], end-first, max(0, maxSpan)>>(a.shift&31)+int32(a.config.Features))
}

// resonant lists the categories whose span is at most maxSpan. The list is valid until the next call.
func (a *art) resonant(scratch *searchScratch, x []int32, maxSpan int32) []kernel.Match {
	scratch.found = scratch.found[:0]
	groups := ceilDiv(len(a.norms), boxLanes)
	if !a.sieves(groups) || !a.selective(maxSpan) {
		a.addResonant(scratch, x, maxSpan, 0, groups)
		return scratch.found
	}
	a.coarsen(scratch.coarse, x)
	for first := 0; first < groups; first += sievedGroups {
		for near := a.nearGroups(scratch.coarse, first, min(groups, first+sievedGroups), maxSpan); near != 0; near &= near - 1 {
			group := first + bits.TrailingZeros64(near)
			a.addResonant(scratch, x, maxSpan, group, group+1)
		}
	}
	return scratch.found
}

func (a *art) addResonant(scratch *searchScratch, x []int32, maxSpan int32, group, end int) {
	for size := 2 * boxLanes * a.stride; group < end; group++ {
		skipped, lanes := simd.FirstResonant(&scratch.spans, x, a.groups[group*size:end*size], maxSpan)
		for group += skipped; lanes != 0; lanes &= lanes - 1 {
			if lane := bits.TrailingZeros(uint(lanes)); group*boxLanes+lane < len(a.norms) {
				scratch.found = append(scratch.found, kernel.Match{Category: int32(group*boxLanes + lane), Span: scratch.spans[lane]})
			}
		}
	}
}

// search finds the winner among the resonant categories.
func (a *art) search(scratch *searchScratch, x []int32, maxSpan int32) kernel.Match {
	best := kernel.NoMatch
	for _, match := range a.resonant(scratch, x, maxSpan) {
		best = a.better(best, match)
	}
	return best
}

// better picks the higher choice, and on a tie the older category. Only p may be NoMatch.
func (a *art) better(p, q kernel.Match) kernel.Match {
	if p.Category < 0 {
		return q
	}
	inputNorm := a.config.InputNorm()
	left := int64(inputNorm-p.Span) * int64(a.norms[q.Category])
	right := int64(inputNorm-q.Span) * int64(a.norms[p.Category])
	if left > right || left == right && p.Category < q.Category {
		return p
	}
	return q
}
