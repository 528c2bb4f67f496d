package model

import (
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/transform"
)

// Shape says which fields of a prediction a model gives.
type Shape struct {
	// Winners is for winners that are neither the classes nor the clusters. Otherwise the two fields share one slice.
	Winners, Scores, Classes, Clusters                      bool
	LogDensities, LeaveOneOut, Anomalies, TopographicErrors bool
	// These count the entries for each row.
	Probabilities, Targets, Neighbors int
	// Threshold has the last word on the classes.
	Threshold Threshold
	// TargetTransforms are for RestoreTargets to undo.
	TargetTransforms []transform.Transform
}

// ClassifierShape is that of a net that gives each class a probability, or else is a regression.
func (c *Common) ClassifierShape() Shape {
	labelled := len(c.Classes) > 0
	return Shape{
		Scores: labelled, Classes: labelled, Probabilities: len(c.Classes), Targets: len(c.Schema.Targets),
		Threshold: ThresholdOf(c.Schema, c.Classes), TargetTransforms: c.Schema.TargetTransforms,
	}
}

// Resize gives p this shape, for a number of rows. It reuses the slices that have room, and does not clear them.
// The fields of one type that lack room share one allocation.
func (s *Shape) Resize(p *nets.Prediction, rows int) {
	count := func(given bool) int {
		if given {
			return rows
		}
		return 0
	}
	if sameArray(p.Winners, p.Classes) || sameArray(p.Winners, p.Clusters) {
		p.Winners = nil
	}
	winners, classes, clusters, neighbors := count(s.Winners), count(s.Classes), count(s.Clusters), rows*s.Neighbors
	ints := spare[int32]{size: winners + classes + clusters + neighbors}
	ints.resize(&p.Winners, winners)
	ints.resize(&p.Classes, classes)
	ints.resize(&p.Clusters, clusters)
	ints.resize(&p.Neighbors, neighbors)

	scores, probabilities := count(s.Scores), rows*s.Probabilities
	floats := spare[float32]{size: scores + probabilities + neighbors}
	floats.resize(&p.Scores, scores)
	floats.resize(&p.Probabilities.Values, probabilities)
	floats.resize(&p.NeighborDistances, neighbors)
	p.Probabilities.Rows, p.Probabilities.Cols, p.Clamped = count(s.Probabilities > 0), s.Probabilities, 0

	flags := spare[bool]{size: count(s.Anomalies) + count(s.TopographicErrors)}
	flags.resize(&p.Anomalies, count(s.Anomalies))
	flags.resize(&p.TopographicErrors, count(s.TopographicErrors))

	doubles, columns := spare[float64]{size: count(s.LogDensities) + count(s.LeaveOneOut) + rows*s.Targets}, spare[[]float64]{size: s.Targets}
	doubles.resize(&p.LogDensities, count(s.LogDensities))
	doubles.resize(&p.LeaveOneOutLogDensities, count(s.LeaveOneOut))
	columns.resize(&p.Values, s.Targets)
	for t := range p.Values {
		doubles.resize(&p.Values[t], rows)
	}
}

// spare is memory for some fields, which is allocated when the first of them needs it. Size is their total length.
type spare[T any] struct {
	size   int
	values []T
}

// resize makes a field nil for a length of 0.
func (s *spare[T]) resize(field *[]T, length int) {
	switch {
	case length == len(*field):
	case length == 0:
		*field = nil
	case length <= cap(*field):
		*field = (*field)[:length]
	default:
		if s.values == nil {
			s.values = make([]T, s.size)
		}
		*field, s.values = s.values[:length:length], s.values[length:]
	}
}

func sameArray(a, b []int32) bool { return len(a) > 0 && len(b) > 0 && &a[0] == &b[0] }

// Checked returns a prediction, or an empty one after an error.
func Checked(p *nets.Prediction, err error) (nets.Prediction, error) {
	if err != nil {
		return nets.Prediction{}, err
	}
	return *p, nil
}

// Decide makes the likeliest class the winner of count rows, from first on.
func Decide(p *nets.Prediction, first, count int) {
	for i := first; i < first+count; i++ {
		best, row := 0, p.Probabilities.Row(i)
		for class, probability := range row {
			if probability > row[best] {
				best = class
			}
		}
		p.Classes[i], p.Scores[i] = int32(best), min(1, row[best])
	}
	p.Winners = p.Classes
}

// LookUp sets each entry of to, which may be nil, to the table's value for that row's winner. A winner of −1 gives −1.
func LookUp[T int32 | float64](to, table []T, winners []int32) {
	for i := range to {
		to[i] = -1
		if winner := winners[i]; winner >= 0 {
			to[i] = table[winner]
		}
	}
}

// Append copies the answers for more rows to the end of a prediction.
func Append(to *nets.Prediction, more nets.Prediction) {
	to.Winners, to.Scores = append(to.Winners, more.Winners...), append(to.Scores, more.Scores...)
	to.Classes, to.Clusters = append(to.Classes, more.Classes...), append(to.Clusters, more.Clusters...)
	to.Probabilities.Rows, to.Probabilities.Cols = to.Probabilities.Rows+more.Probabilities.Rows, more.Probabilities.Cols
	to.Probabilities.Values = append(to.Probabilities.Values, more.Probabilities.Values...)
	to.Values = Columns(to.Values).Append(more.Values)
	to.LogDensities, to.Anomalies = append(to.LogDensities, more.LogDensities...), append(to.Anomalies, more.Anomalies...)
	to.LeaveOneOutLogDensities = append(to.LeaveOneOutLogDensities, more.LeaveOneOutLogDensities...)
	to.TopographicErrors = append(to.TopographicErrors, more.TopographicErrors...)
	to.Neighbors, to.NeighborDistances = append(to.Neighbors, more.Neighbors...), append(to.NeighborDistances, more.NeighborDistances...)
	to.Clamped += more.Clamped
}
