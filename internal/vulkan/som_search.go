package vulkan

import (
	"context"
	"iter"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

func (m *som) Search(ctx context.Context, patterns kernel.Input[float32], _ bool, found []kernel.Nearest) error {
	s, k := m.newStream(ctx, &m.searchPacer), min(2, m.config.Units())
	best := make([]kernel.Neighbor, k*len(found))
	job := m.checkedSearch(s, len(found), k)
	m.searchAll(s, job, s.batches(&m.patterns, patterns, m.config.Stride(), m.units.mostQueries(job)), func(w *workspace) {
		s.read(w.found, raw(best[k*w.first:][:k*w.count]))
	})
	err := s.finish()
	for i := range found {
		found[i] = kernel.Nearest{Unit: best[k*i].Row, RunnerUp: -1, Distance: best[k*i].Distance}
		if m.units.gaps {
			found[i].Distance *= m.gapGain(patterns.Values[i*m.config.Stride():][:m.config.Features])
		}
		if k == 2 {
			found[i].RunnerUp = best[k*i+1].Row
		}
	}
	return err
}

// gapGain turns the distance over the features that x has into one over all.
func (m *som) gapGain(x []float32) float32 {
	present := 0
	for _, v := range x {
		present += oneIf(v != kernel.Gap)
	}
	gain := float64(len(x)) / float64(present)
	if m.config.Metric == kernel.Euclidean {
		gain = math.Sqrt(gain)
	}
	return float32(gain)
}

// searchAll searches the weights as they are now.
func (m *som) searchAll(s *stream, job search, batches iter.Seq[batch], use func(*workspace)) {
	if m.config.Metric == kernel.Cosine {
		m.reserveMap(s, &m.unitDirections, m.config.Units()*m.units.quads)
	}
	m.units.rows.buffers[0] = m.units.compared(s, m.weights, m.config.Units(), &m.unitDirections)
	m.units.searchAll(s, job, batches, use)
}
