package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

type parzen struct {
	*stored
	classes   int
	chunkEnds []int // in the list of segments

	segments, shares, densities scratch
}

// segment is the struct of glsl/parzen.glsl.
type segment struct{ from, to, class int32 }

func (b *backend) NewParzen(rows kernel.Rows, counts []int) (kernel.Parzen, error) {
	t, s := b.newStored(rows.Features, rows.Padded())
	p := &parzen{stored: t, classes: len(counts), chunkEnds: make([]int, len(t.rows.buffers))}
	var segments []segment
	row := 0
	for class, left := range counts {
		for left > 0 {
			from := row % t.rows.rows
			count := min(ceilDiv(left, ceilDiv(left, t.segmentRows)), t.rows.rows-from)
			segments = append(segments, segment{int32(from), int32(from + count), int32(class)})
			p.chunkEnds[row/t.rows.rows] = len(segments)
			row, left = row+count, left-count
		}
	}
	s.upload(&p.segments, raw(segments))
	return finishSetup[kernel.Parzen](s, p)
}

func (p *parzen) Estimate(ctx context.Context, queries []float32, window kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	s, rate := p.newStream(ctx, &p.pacer), float64(window.Rate)
	return p.eachBatch(s, queries, 2*p.classes, func(first, count int) {
		round, from := min(partialValues/(2*count), maxLoopIterations), 0
		s.reserve(&p.results, 2*p.classes*count)
		s.reserve(&p.shares, p.classes*count)
		s.reserve(&p.densities, 2*count)
		for c, chunk := range p.rows.buffers {
			for from < p.chunkEnds[c] {
				segments := min(round, p.chunkEnds[c]-from)
				s.reserve(&p.partials, 2*count*segments)
				push := parzenScanPush{queryCount: count, firstSegment: from, leaveOut: window.LeaveOut, rate: rate}
				workgroups, work := p.scanSize(p.held, count, segments)
				parzenScan.on(s, p.scanConstants(p.held)).groups(workgroups, work, push, p.queries, chunk, p.segments, p.partials)
				parzenMerge.on(s, none{}).items(count, 16*segments,
					parzenMergePush{queryCount: count, firstSegment: from, segmentCount: segments, rate: rate}, p.segments, p.partials, p.results)
				from += segments
			}
		}
		parzenShare.on(s, none{}).items(count, 16*p.classes,
			parzenSharePush{queryCount: count, classes: p.classes, rate: rate}, p.results, p.shares, p.densities)
		s.read(p.shares, raw(shares[first*p.classes:][:count*p.classes]))
		s.read(p.densities, raw(densities[first:][:count]))
	})
}

func (p *parzen) Close() {
	p.stored.Close()
	closeAll(p.segments, p.shares, p.densities)
}
