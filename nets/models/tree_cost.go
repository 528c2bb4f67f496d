package models

import (
	"math"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/parzen"
)

// Job describes answering rows with the model, for [nets.OpenFor]. The operations are a multiple of RowCost, or a BulkCost.
func (d *Description) Job(operations float64) nets.Job {
	job := nets.Job{Operations: operations}
	if d.treeCost != nil {
		job.Skipped = max(0, 1-d.treeCost()/d.RowCost)
	}
	return job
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
