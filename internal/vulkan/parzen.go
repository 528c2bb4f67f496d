package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

// parzen sums a round of segments at a time into partial results, which a second kernel adds to their classes'.
type parzen struct {
	*index
	hostRows    kernel.Rows
	classes     int
	segmentRows int
	tiles       bool
	chunkEnds   []int // in the list of segments

	segments, partials, scores, shares, densities scratch
}

// segment is the struct of glsl/parzen.glsl.
type segment struct{ from, to, class int32 }

// partialValues bounds the partial results of one round.
const partialValues = 1 << 22

func (b *backend) NewParzen(rows kernel.Rows, counts []int) (kernel.Parzen, error) {
	ix, s := b.newIndex(rows)
	p := &parzen{index: ix, hostRows: rows, classes: len(counts), chunkEnds: make([]int, len(ix.rows.buffers))}
	p.planSegments(rows.Len() / len(counts))
	var segments []segment
	row := 0
	for class, left := range counts {
		for left > 0 {
			from := row % p.rows.rows
			count := min(ceilDiv(left, ceilDiv(left, p.segmentRows)), p.rows.rows-from)
			segments = append(segments, segment{int32(from), int32(from + count), int32(class)})
			p.chunkEnds[row/p.rows.rows] = len(segments)
			row, left = row+count, left-count
		}
	}
	s.upload(&p.segments, raw(segments))
	return finishSetup[kernel.Parzen](s, p)
}

// planSegments takes the usual number of rows in a class.
func (p *parzen) planSegments(classRows int) {
	p.segmentRows = min(p.shape.segmentRows, p.maxRegisterRows())
	// Without a product to halve the arithmetic, tiles only pay once a query takes many registers.
	p.tiles = p.quads > 4 && p.suitsTiles(min(p.segmentRows, classRows)/2) && p.segmentRows <= p.maxTileRows()
}

func (p *parzen) Estimate(ctx context.Context, queries kernel.Input[float32], gaussian kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	return p.estimate(ctx, p.sum, queries, gaussian, shares, densities)
}

func (p *parzen) sum(ctx context.Context, queries kernel.Input[float32], far bool, gaussian kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	s, rate := p.newStream(ctx, &p.pacer), float64(gaussian.Rate)
	s.eachBatch(&p.queries, queries, 4*p.quads*(1+oneIf(far)), partialValues/(2*p.classes), func(first, count int) {
		round, from := min(partialValues/(2*count), maxLoopIterations), 0
		s.reserve(&p.scores, 2*p.classes*count)
		s.reserve(&p.shares, p.classes*count)
		s.reserve(&p.densities, 2*count)
		for c, chunk := range p.rows.buffers {
			for from < p.chunkEnds[c] {
				segments := min(round, p.chunkEnds[c]-from)
				s.reserve(&p.partials, 2*count*segments)
				p.scan(s, far, segments, parzenScanPush{queryCount: count, firstSegment: from, leaveOut: gaussian.LeaveOut, rate: rate}, chunk)
				parzenMerge.on(s, none{}).items(count, 16*segments,
					parzenMergePush{queryCount: count, firstSegment: from, segmentCount: segments, rate: rate}, p.segments, p.partials, p.scores)
				from += segments
			}
		}
		parzenShare.on(s, none{}).items(count, 16*p.classes,
			parzenSharePush{queryCount: count, classes: p.classes, rate: rate}, p.scores, p.shares, p.densities)
		s.read(p.shares, raw(shares[first*p.classes:][:count*p.classes]))
		s.read(p.densities, raw(densities[first:][:count]))
	})
	return s.finish()
}

func (p *parzen) scan(s *stream, far bool, segments int, push parzenScanPush, chunk scratch) {
	buffers := []scratch{p.queries, chunk, p.segments, p.partials}
	switch constants, workgroups, work := p.planScan(far, segments, push.queryCount); {
	case far:
		parzenFar.on(s, constants).groups(workgroups, work, push, buffers...)
	case p.tiles:
		parzenTiles.withLanes(s, tileLanes, none{}).groups(workgroups, work, parzenTilesPush{push, p.quads}, buffers...)
	default:
		parzenRegisters.on(s, constants).groups(workgroups, work, push, buffers...)
	}
}

// planScan sizes the dispatch that takes some queries through some segments.
func (p *parzen) planScan(far bool, segments, queries int) (constants scanConstants, workgroups, work int) {
	constants = p.registerScan()
	if far || segments*ceilDiv(queries, constants.held*p.shape.lanes) < p.shape.fullGroups { // few queries go one to an invocation
		constants.held = 1
	}
	groupQueries := constants.held * p.shape.lanes
	if p.tiles && !far {
		groupQueries = tileQueries
	}
	return constants, segments * ceilDiv(queries, groupQueries), groupQueries * p.segmentRows * (p.quads + 2)
}

func (p *parzen) Close() {
	p.index.Close()
	closeAll(p.segments, p.partials, p.scores, p.shares, p.densities)
}
