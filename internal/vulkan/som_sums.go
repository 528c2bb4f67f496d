package vulkan

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

// The device keeps a unit's mean and count where the contract has sums.

// emptyLog stands for the logarithm of no count, as in glsl/som_mean.comp.
const emptyLog = -1e30

func (m *som) AddSums(ctx context.Context, patterns []float32, sums []float64) error {
	all, units := inputOf(kernel.OnHost(patterns), m.config.Stride()), m.config.Units()
	b := m.newBatch(ctx, all.rows)
	defer b.close()
	s, batchRows := b.stream, b.plan(all.rows)
	b.prepare(s)
	b.findMeans(s, all, batchRows)
	means := make([]float32, 4*units*b.cellQuads)
	s.read(b.means, raw(means))
	hits, err := m.Hits()
	if err != nil {
		return err
	}
	for unit, count := range hits {
		cell := sums[unit*m.config.Cell(m.units.gaps):]
		cell[m.config.Features] += float64(count)
		b.eachValue(unit, func(inMeans, inCell int) { cell[inCell] += float64(count) * float64(means[inMeans]) })
	}
	return nil
}

func (m *som) Update(ctx context.Context, sums []float64, radius float64) error {
	b := m.newBatch(ctx, 0)
	defer b.close()
	means, logs := make([]float32, 4*m.config.Units()*b.cellQuads), make([]float32, m.config.Units())
	for unit := range logs {
		cell := sums[unit*m.config.Cell(m.units.gaps):]
		logs[unit] = emptyLog
		if count := cell[m.config.Features]; count > 0 {
			logs[unit] = float32(math.Log(count))
			b.eachValue(unit, func(inMeans, inCell int) { means[inMeans] = float32(cell[inCell] / count) })
		}
	}
	b.slices = 1
	b.prepare(b.stream)
	b.stream.upload(&b.means, raw(means))
	b.stream.upload(&b.logs, raw(logs))
	b.smooth(b.stream, m.config.Neighborhood(radius, kernel.BatchCutoff))
	return b.stream.finish()
}

// eachValue pairs a unit's means with the places in its cell. With gaps, each quad is followed by the shares of the patterns that have it.
func (b *somBatch) eachValue(unit int, use func(inMeans, inCell int)) {
	first, features := 4*unit*b.cellQuads, b.config.Features
	for j := range features {
		if b.units.gaps {
			use(first+j/4*8+j%4, j)
			use(first+j/4*8+j%4+4, features+1+j)
		} else {
			use(first+j, j)
		}
	}
}

func (*som) Revisit(int, int64) {}
