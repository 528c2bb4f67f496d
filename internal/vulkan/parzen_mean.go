package vulkan

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// parzenRegression scans the rows once for every four targets. Its parzen's classes count the targets.
type parzenRegression struct {
	parzen
	targets [][]scratch // a quad a row, for each scan and chunk
}

// weighted is the struct of glsl/parzen_mean.glsl, of weightedValues with its padding.
type weighted struct {
	targets [4]float32
	density kernel.Density
	_       [2]float32
}

const weightedValues = 8

func (b *backend) NewParzenRegression(rows kernel.Rows, targets [][]float32) (kernel.Parzen, error) {
	ix, s := b.newIndex(rows)
	p := &parzenRegression{parzen: parzen{index: ix, hostRows: rows, classes: len(targets), regression: true}}
	p.planSegments(rows.Len())
	for columns := range slices.Chunk(targets, 4) {
		buffers := make([]scratch, len(p.rows.buffers))
		for c := range buffers {
			quads := make([]float32, 4*p.rows.count(c))
			for t, column := range columns {
				for i, y := range column[c*p.rows.rows:][:p.rows.count(c)] {
					quads[4*i+t] = y
				}
			}
			s.upload(&buffers[c], raw(quads))
		}
		p.targets = append(p.targets, buffers)
	}
	return finishSetup[kernel.Parzen](s, p)
}

func (p *parzenRegression) Estimate(ctx context.Context, queries kernel.Input[float32], gaussian kernel.GaussianKernel, means []float32, densities []kernel.Density) error {
	return p.estimate(ctx, p.sum, queries, gaussian, means, densities)
}

func (p *parzenRegression) sum(ctx context.Context, queries kernel.Input[float32], far bool, gaussian kernel.GaussianKernel, means []float32, densities []kernel.Density) error {
	s, found := p.newStream(ctx, &p.pacer), make([]weighted, len(p.targets)*len(densities))
	for b := range s.batches(&p.queries, queries, 4*p.quads*(1+oneIf(far)), partialValues/weightedValues) {
		first, count := b.first, b.count
		s.reserve(&p.scores, weightedValues*count)
		for i, targets := range p.targets {
			p.scanAll(s, far, parzenScanPush{queryCount: count, leaveOut: gaussian.LeaveOut, rate: float64(gaussian.Rate)}, b.patterns, targets)
			s.read(p.scores, raw(found[i*len(densities)+first:][:count]))
		}
	}
	if err := s.finish(); err != nil {
		return err
	}
	for q := range densities {
		densities[q] = found[q].density
		for i := range p.targets {
			copy(means[q*p.classes:][4*i:p.classes], found[i*len(densities)+q].targets[:])
		}
	}
	return nil
}

// scanAll leaves each query's means of four targets in the scores.
func (p *parzenRegression) scanAll(s *stream, far bool, common parzenScanPush, queries scratch, targets []scratch) {
	count := common.queryCount
	round := min(partialValues/(weightedValues*count), maxLoopIterations)
	for c, chunk := range p.rows.buffers {
		push := parzenMeanPush{parzenScanPush: common, segmentRows: p.segmentRows, rowCount: p.rows.count(c)}
		for end := ceilDiv(push.rowCount, p.segmentRows); push.firstSegment < end; push.firstSegment += round {
			segments := min(round, end-push.firstSegment)
			s.reserve(&p.partials, weightedValues*count*segments)
			buffers := []scratch{queries, chunk, targets[c], p.partials}
			switch plan := p.planScan(s, far, segments, count); {
			case far:
				parzenMeanFar.on(s, plan.constants).groups(plan.workgroups, plan.work, push, buffers...)
			case plan.tiles:
				parzenMeanTiles.withLanes(s, tileLanes, tileConstants{p.shape.tileHeld}).groups(plan.workgroups, plan.work, parzenMeanTilesPush{push, p.quads}, buffers...)
			default:
				parzenMeanRegisters.on(s, plan.constants).groups(plan.workgroups, plan.work, push, buffers...)
			}
			parzenMeanMerge.on(s, none{}).items(count, 32*segments, parzenMeanMergePush{
				queryCount: count, segmentCount: segments, rate: common.rate,
				first: c == 0 && push.firstSegment == 0, last: c == len(p.rows.buffers)-1 && push.firstSegment+segments == end,
			}, p.partials, p.scores)
		}
	}
}

func (p *parzenRegression) Close() {
	p.parzen.Close()
	closeAll(slices.Concat(p.targets...)...)
}
