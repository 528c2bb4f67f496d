package vulkan

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

func (m *som) Search(ctx context.Context, patterns kernel.Input[float32], _ bool, found []kernel.Nearest) error {
	s, k := m.newStream(ctx, &m.searchPacer), min(2, m.config.Units())
	best := make([]kernel.Neighbor, k*len(found))
	m.beginSearches(s)
	s.eachBatch(&m.patterns, patterns, m.config.Stride(), m.units.mostQueries(k), func(first, count int) {
		m.search(s, search{queries: m.patterns, count: count, k: k})
		s.read(m.units.found, raw(best[k*first:][:k*count]))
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

// beginSearches points the searcher at the weights as they are now.
func (m *som) beginSearches(s *stream) {
	m.units.centredOn, m.units.halves.madeOn = nil, nil
	m.units.rows.buffers[0] = m.compared(s, m.weights, m.config.Units(), &m.unitDirections)
}

func (m *som) search(s *stream, job search) {
	job.queries = m.compared(s, job.queries, job.count, &m.patternDirections)
	m.units.search(s, job)
}

// compared returns what a search compares: the rows themselves or, for cosine, their directions.
func (m *som) compared(s *stream, rows scratch, count int, directions *scratch) scratch {
	if m.config.Metric != kernel.Cosine {
		return rows
	}
	m.reserveMap(s, directions, count*m.units.quads)
	somDirection.on(s, somDirectionConstants{quadsPerIteration: quadsPerIteration(m.quads)}).
		items(count, 16*m.quads, somDirectionPush{count: count, features: m.config.Features}, rows, *directions)
	return *directions
}
