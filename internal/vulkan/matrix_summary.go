package vulkan

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
)

// segmentRows bounds the rows that one invocation sums.
const segmentRows = 1 << 10

// segmentSummary is the Summary of glsl/matrix_summary.comp.
type segmentSummary struct {
	sum, squares            doubleFloat
	least, greatest, origin float32
	shift                   int32
}

// summarizeSegments describes each column of each segment. Segment i has the rows [bounds[i], bounds[i+1]) of a list or, if that is nil, of the matrix.
func (m *matrix) summarizeSegments(ctx context.Context, bounds, list []int32) ([]segmentSummary, error) {
	push := matrixSummaryPush{segments: len(bounds) - 1, cols: m.cols, listStart: len(bounds) * oneIf(list != nil)}
	segments, words := make([]segmentSummary, push.segments*m.cols), slices.Concat(bounds, list)
	return segments, m.run(ctx, func(s *stream) {
		s.check(matrixVariant(conformance.SmallSummary()))
		s.upload(&m.rowWords, raw(words))
		s.reserve(&m.answer, len(raw(segments))/4)
		matrixSummary.on(s, none{}).items(len(segments), 32*min(m.rows, segmentRows), push, m.values, m.answer, m.rowWords)
		s.read(m.answer, raw(segments))
	})
}

func (m *matrix) Summarize(ctx context.Context) ([]kernel.Summary, error) {
	var bounds []int32
	for segment := range ceilDiv(m.rows, segmentRows) + 1 {
		bounds = append(bounds, int32(min(m.rows, segment*segmentRows)))
	}
	segments, err := m.summarizeSegments(ctx, bounds, nil)
	if err != nil {
		return nil, err
	}
	columns := make([]kernel.Summary, m.cols)
	for i, part := range segments {
		c := &columns[i%m.cols]
		if i < m.cols {
			*c = kernel.Summary{Least: part.least, Greatest: part.greatest, Origin: part.origin}
		}
		rows, apart := float64(bounds[i/m.cols+1]-bounds[i/m.cols]), float64(part.origin)-float64(c.Origin)
		sum, squares := math.Ldexp(part.sum.value(), -int(part.shift)), math.Ldexp(part.squares.value(), -2*int(part.shift))
		c.Least, c.Greatest = min(c.Least, part.least), max(c.Greatest, part.greatest)
		c.Sum += sum + rows*apart
		c.Squares += squares + 2*apart*sum + rows*apart*apart
	}
	return columns, nil
}

// SumGroups lists the rows by group, and cuts the list into segments that each lie within one group.
func (m *matrix) SumGroups(ctx context.Context, groups []int32, sums []float64) error {
	const summaryBytes = 32
	mostRows, mostSegments := min(chunkBytes/8, m.blockValues/2), max(1, chunkBytes/summaryBytes/m.cols)
	for list := kernel.SortedByGroup(groups, len(sums)/m.cols); len(list) > 0; {
		bounds, end := []int32{0}, 0
		for end < min(len(list), mostRows) && len(bounds) <= mostSegments {
			start := end
			for end < min(len(list), start+segmentRows) && groups[list[end]] == groups[list[start]] {
				end++
			}
			bounds = append(bounds, int32(end))
		}
		segments, err := m.summarizeSegments(ctx, bounds, list[:end])
		if err != nil {
			return err
		}
		for i, part := range segments {
			start, rows := bounds[i/m.cols], float64(bounds[i/m.cols+1]-bounds[i/m.cols])
			sums[int(groups[list[start]])*m.cols+i%m.cols] += math.Ldexp(part.sum.value(), -int(part.shift)) + rows*float64(part.origin)
		}
		list = list[end:]
	}
	return nil
}
