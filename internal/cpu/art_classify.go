package cpu

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// artClassifier searches by branch and bound: the best choice so far limits the span that a better category can have, just as
// vigilance does. The boxes are sorted from the smallest, so those in one group have nearly the same limit.
type artClassifier struct {
	*art
	clock      *kernel.Clock
	categories []int32 // the category of each sorted box
	inputNorm  int64
}

func (b backend) NewARTClassifier(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	c := &artClassifier{clock: b.clock, art: newART(config, kernel.Boxes{}), inputNorm: int64(config.InputNorm())}
	norms := make([]int32, boxes.Len())
	for j := range norms {
		norms[j], c.categories = config.Norm(boxes.Corners(j, c.stride)), append(c.categories, int32(j))
	}
	slices.SortStableFunc(c.categories, func(i, j int32) int { return cmp.Compare(norms[j], norms[i]) })
	for box, j := range c.categories {
		low, high := boxes.Corners(int(j), c.stride)
		c.set(box, low, high)
	}
	return c.newSearch(), nil
}

func (c *artClassifier) Share() func() kernel.ARTClassifier {
	return func() kernel.ARTClassifier { return c.newSearch() }
}

func (s *boundedSearch) Classify(ctx context.Context, patterns kernel.Input[int32], matches []kernel.Match, _ *kernel.Pending) error {
	defer s.clock.Computing()()
	rows := max(1, min(artBlockRows, artBlockWork/(s.stride*len(s.norms))))
	blocks, cost := ceilDiv(len(matches), rows), rows*(s.stride*len(s.norms)/16+16)
	if !parallel.Small(blocks, cost) {
		return parallel.With(ctx, blocks, cost, s.newSearch, func(s *boundedSearch, block int) { s.classifyBlock(patterns.Values, matches, block*rows, rows) })
	}
	for block := range blocks {
		s.classifyBlock(patterns.Values, matches, block*rows, rows)
	}
	return ctx.Err()
}

// The patterns of a block go through each step of the search together, so that the processor can overlap their work.
const artBlockRows, artBlockWork = 64, 1 << 22

// boundedSearch is one goroutine's search. The best choice so far is overlap/norm, which is 0 before any.
type boundedSearch struct {
	_ parallel.Pad
	*artClassifier
	spans         [boxLanes]int32
	coarse        []byte               // a block's patterns
	near          [artBlockRows]uint64 // for each pattern, which of the first groups may resonate
	best          kernel.Match
	overlap, norm int64
	_             parallel.Pad
}

// maxSpan is the largest span with which a box before endGroup can both resonate and equal the best choice so far.
func (s *boundedSearch) maxSpan(endGroup int) int32 {
	if s.overlap == 0 {
		return s.config.MaxSpan
	}
	leastNorm := int64(s.norms[min(endGroup*boxLanes, len(s.norms))-1])
	return min(s.config.MaxSpan, int32(s.inputNorm-s.overlap*leastNorm/s.norm))
}

// canImprove reports whether a box in this group or a later one could equal the best choice, even with the pattern inside it.
func (s *boundedSearch) canImprove(group int) bool {
	norm := int64(s.norms[group*boxLanes])
	return (norm-int64(s.config.Alpha))*s.norm >= s.overlap*norm
}

func (c *artClassifier) newSearch() *boundedSearch { return &boundedSearch{artClassifier: c} }

func (s *boundedSearch) classifyBlock(patterns []int32, matches []kernel.Match, from, rows int) {
	patterns, matches = patterns[from*s.stride:], matches[from:min(len(matches), from+rows)]
	groups := ceilDiv(len(s.norms), boxLanes)
	sieves, first, count := s.sieves(groups), 1, 2
	if sieves {
		s.coarse = parallel.Scratch(s.coarse, len(matches)*s.coarseStride)
		s.coarsenBlock(patterns, len(matches))
	}
	// If vigilance rules out little, the first group is searched in full, to get a limit from its best choice.
	selective := sieves && s.selective(s.config.MaxSpan)
	if selective {
		first, count = min(groups, sievedGroups), sievedGroups
		for i := range matches {
			s.near[i] = s.nearGroups(s.coarse[i*s.coarseStride:][:s.coarseStride], 0, first, s.config.MaxSpan)
		}
	}
	for i := range matches {
		s.best, s.overlap, s.norm = kernel.NoMatch, 0, 1
		switch x := s.pattern(patterns, i); {
		case !sieves:
			s.visit(x, 0, groups)
		case selective:
			s.visitNear(x, 0, s.near[i])
			s.sieve(x, i, first, count)
		default:
			s.visit(x, 0, first)
			s.sieve(x, i, first, count)
		}
		matches[i] = s.best
	}
}

func (s *boundedSearch) coarsenBlock(patterns []int32, rows int) {
	if s.stride == s.coarseStride {
		s.coarsen(s.coarse, patterns[:rows*s.stride])
		return
	}
	for i := range rows { // the padding stays 0
		s.coarsen(s.coarse[i*s.coarseStride:], s.pattern(patterns, i))
	}
}

// sieve searches the groups from first on, for one pattern of the block. It starts with count groups and doubles that each time,
// because the limit falls quickly at first and then hardly changes.
func (s *boundedSearch) sieve(x []int32, row, first, count int) {
	groups := ceilDiv(len(s.norms), boxLanes)
	for ; first < groups && s.canImprove(first); first, count = first+count, min(sievedGroups, 2*count) {
		end := min(groups, first+count)
		s.visitNear(x, first, s.nearGroups(s.coarse[row*s.coarseStride:][:s.coarseStride], first, end, s.maxSpan(end)))
	}
}

// visitNear visits group first + i for each bit i of near.
func (s *boundedSearch) visitNear(x []int32, first int, near uint64) {
	for ; near != 0; near &= near - 1 {
		group := first + bits.TrailingZeros64(near)
		s.visit(x, group, group+1)
	}
}

// visit updates the best choice from the boxes of the groups in [group, end).
func (s *boundedSearch) visit(x []int32, group, end int) {
	spans := &s.spans
	for size := 2 * boxLanes * s.stride; group < end && s.canImprove(group); group++ {
		skipped, lanes := simd.FirstResonant(spans, x, s.groups[group*size:end*size], s.maxSpan(end))
		for group += skipped; lanes != 0; lanes &= lanes - 1 {
			lane := bits.TrailingZeros(uint(lanes))
			box := group*boxLanes + lane
			if box >= len(s.norms) {
				break
			}
			overlap, norm := s.inputNorm-int64(spans[lane]), int64(s.norms[box])
			if gain := overlap*s.norm - s.overlap*norm; gain > 0 || gain == 0 && (s.best.Category < 0 || s.categories[box] < s.best.Category) {
				s.best, s.overlap, s.norm = kernel.Match{Category: s.categories[box], Span: spans[lane]}, overlap, norm
			}
		}
	}
}
