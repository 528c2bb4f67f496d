package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

// parzen sums a round of segments at a time into partial results, which a second kernel adds to their classes'.
type parzen struct {
	*index
	hostRows          kernel.Rows
	classes           int
	segmentRows       int
	tiles, regression bool
	chunkEnds         []int // in the list of segments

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
	for b := range s.batches(&p.queries, queries, 4*p.quads*(1+oneIf(far)), partialValues/(2*p.classes)) {
		first, count := b.first, b.count
		round, from := min(partialValues/(2*count), maxLoopIterations), 0
		s.reserve(&p.scores, 2*p.classes*count)
		s.reserve(&p.shares, p.classes*count)
		s.reserve(&p.densities, 2*count)
		for c, chunk := range p.rows.buffers {
			for from < p.chunkEnds[c] {
				segments := min(round, p.chunkEnds[c]-from)
				s.reserve(&p.partials, 2*count*segments)
				p.scan(s, far, segments, parzenScanPush{queryCount: count, firstSegment: from, leaveOut: gaussian.LeaveOut, rate: rate}, b.patterns, chunk)
				parzenMerge.on(s, none{}).items(count, 16*segments,
					parzenMergePush{queryCount: count, firstSegment: from, segmentCount: segments, rate: rate}, p.segments, p.partials, p.scores)
				from += segments
			}
		}
		parzenShare.on(s, none{}).items(count, 16*p.classes,
			parzenSharePush{queryCount: count, classes: p.classes, rate: rate}, p.scores, p.shares, p.densities)
		s.read(p.shares, raw(shares[first*p.classes:][:count*p.classes]))
		s.read(p.densities, raw(densities[first:][:count]))
	}
	return s.finish()
}

func (p *parzen) scan(s *stream, far bool, segments int, push parzenScanPush, queries, chunk scratch) {
	buffers := []scratch{queries, chunk, p.segments, p.partials}
	switch plan := p.planScan(s, far, segments, push.queryCount); {
	case far:
		parzenFar.on(s, plan.constants).groups(plan.workgroups, plan.work, push, buffers...)
	case plan.tiles:
		parzenTiles.withLanes(s, tileLanes, tileConstants{p.shape.tileHeld}).groups(plan.workgroups, plan.work, parzenTilesPush{push, p.quads}, buffers...)
	default:
		parzenRegisters.on(s, plan.constants).groups(plan.workgroups, plan.work, push, buffers...)
	}
}

// parzenScan is the plan of a dispatch that takes some queries through some segments.
type parzenScan struct {
	tiles            bool
	constants        scanConstants // without tiles
	workgroups, work int
}

func (p *parzen) planScan(s *stream, far bool, segments, queries int) parzenScan {
	plan := parzenScan{tiles: p.tiles && !far && s.passes(p.tilesVariant()), constants: p.registerScan()}
	groupQueries := p.tileQueries()
	if !plan.tiles {
		few := segments*ceilDiv(queries, plan.constants.held*p.shape.lanes) < p.shape.fullGroups
		if far || few { // one query to an invocation
			plan.constants.held = 1
		}
		s.check(p.registersVariant(far, plan.constants.held))
		groupQueries = plan.constants.held * p.shape.lanes
	}
	plan.workgroups, plan.work = segments*ceilDiv(queries, groupQueries), groupQueries*p.segmentRows*(p.quads+2)
	return plan
}

func (p *parzen) Close() {
	p.index.Close()
	closeAll(p.segments, p.partials, p.scores, p.shares, p.densities)
}
