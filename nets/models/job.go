package models

import (
	"math"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/parzen"
)

// DataSize is what the work of training depends on.
type DataSize struct {
	Rows, Features, Classes int
	// Streamed means that the rows are read again for each pass.
	Streamed bool
}

func (s DataSize) values() float64 { return float64(s.Rows) * float64(s.Features) }

// bytes is what some passes over the rows send to a GPU.
func (s DataSize) bytes(passes float64) float64 {
	if !s.Streamed {
		passes = 1
	}
	return 4 * s.values() * passes
}

// batchEpochs is the work of a batch map's epochs, or of the steps of k-means.
func (s DataSize) batchEpochs(epochs, units float64) nets.Work {
	const batchValues, dispatches = 1 << 21, 10
	batches := epochs * math.Ceil(s.values()/batchValues)
	return nets.Work{Operations: 3 * epochs * units * s.values(), Steps: dispatches * batches, Waits: 2 * epochs, Bytes: s.bytes(epochs)}
}

// Job describes training on data of this size, for [nets.OpenFor]. It is open-ended, since a test may follow.
func (t *Trainer) Job(size DataSize) nets.Job {
	const usualRounds = 3
	if t.rowsPerClass > 0 && size.Classes > 0 {
		size.Rows = min(size.Rows, usualRounds*size.Classes*t.rowsPerClass)
	}
	return nets.Job{Work: t.training.work(size), OpenEnded: true}
}

// Job describes answering at least a number of rows with the model, for [nets.OpenFor].
func (d *Description) Job(rows float64) nets.Job {
	schema := d.model.Schema()
	if schema.Pattern == nets.Pixel && d.cachesColors(Extras{}) { // each colour is answered only once
		rows = 0
	}
	row := nets.Work{Operations: d.RowCost, Bytes: 4 * float64(len(schema.Means))}
	if d.treeCost != nil {
		row.Skipped = max(0, d.RowCost-d.treeCost())
	}
	return nets.Job{Work: row.Times(max(1, rows)), OpenEnded: true}
}

// descentCost is the operations that the cores could do in the time that a tree takes to find k nearest rows.
// It is fitted to a million normal rows of 1 to 12 features.
func descentCost(features, k int) float64 {
	return 2e4 * math.Pow(1.6, float64(features)) * max(1, float64(k)/10)
}

// windowsCost adds the rows within a query's reach to a descent. It counts them among the pairs of a sample.
func windowsCost(m *parzen.Model, scanCost float64) float64 {
	const sampled, reachInSigmas = 128, 8
	descent := descentCost(len(m.Schema().Means), 1) * float64(max(1, len(m.Classes()))) // each class has a tree
	if descent >= scanCost {
		return scanCost
	}
	rows, reach, near := m.Rows(false), reachInSigmas*m.Config().Sigma, 0.0
	for i := range sampled {
		for j := range i {
			a, b, squares := rows.Row(parallel.Cut(rows.Rows, i, sampled)), rows.Row(parallel.Cut(rows.Rows, j, sampled)), 0.0
			for feature := range a {
				squares += math.Pow(float64(a[feature]-b[feature]), 2)
			}
			if squares < reach*reach {
				near++
			}
		}
	}
	return descent + scanCost*near/(sampled*(sampled-1)/2)
}
