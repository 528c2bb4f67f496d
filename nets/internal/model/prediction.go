package model

import "github.com/vkann/vkann/nets"

// Shape says which fields of a prediction a model gives.
type Shape struct {
	// Winners is for winners that are neither the classes nor the clusters. Otherwise the two fields share one slice.
	Winners, Scores, Classes, Clusters         bool
	LogDensities, Anomalies, TopographicErrors bool
	// These count the entries for each row.
	Probabilities, Targets, Neighbors int
}

// ClassifierShape is that of a net that gives each class a probability, or else is a regression.
func (c *Common) ClassifierShape() Shape {
	labelled := len(c.Classes) > 0
	return Shape{Scores: labelled, Classes: labelled, Probabilities: len(c.Classes), Targets: len(c.Schema.Targets)}
}

// Resize gives p this shape, for a number of rows. It reuses the slices that have room, and does not clear them.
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
	resizeTogether(field[int32]{&p.Winners, count(s.Winners)}, field[int32]{&p.Classes, count(s.Classes)},
		field[int32]{&p.Clusters, count(s.Clusters)}, field[int32]{&p.Neighbors, rows * s.Neighbors})
	resizeTogether(field[float32]{&p.Scores, count(s.Scores)}, field[float32]{&p.Probabilities.Values, rows * s.Probabilities},
		field[float32]{&p.NeighborDistances, rows * s.Neighbors})
	resizeTogether(field[bool]{&p.Anomalies, count(s.Anomalies)}, field[bool]{&p.TopographicErrors, count(s.TopographicErrors)})
	resizeTogether(field[float64]{&p.LogDensities, count(s.LogDensities)})
	p.Probabilities = nets.Matrix{Rows: count(s.Probabilities > 0), Cols: s.Probabilities, Values: p.Probabilities.Values}
	p.Values, p.Clamped = resizeColumns(p.Values, s.Targets, rows), 0
}

func sameArray(a, b []int32) bool { return len(a) > 0 && len(b) > 0 && &a[0] == &b[0] }

// field is one of a prediction's slices, with the length that it should have.
type field[T any] struct {
	slice  *[]T
	length int
}

// resizeTogether makes one allocation for all the fields that lack room. A length of 0 gives nil.
func resizeTogether[T any](fields ...field[T]) {
	lacking := 0
	for _, f := range fields {
		if cap(*f.slice) < f.length {
			lacking += f.length
		}
	}
	var spare []T
	if lacking > 0 {
		spare = make([]T, lacking)
	}
	for _, f := range fields {
		switch {
		case f.length == 0:
			*f.slice = nil
		case cap(*f.slice) < f.length:
			*f.slice, spare = spare[:f.length:f.length], spare[f.length:]
		default:
			*f.slice = (*f.slice)[:f.length]
		}
	}
}

// resizeColumns does the same for a regression's values.
func resizeColumns(c Columns, targets, rows int) Columns {
	if targets == 0 {
		return nil
	}
	if cap(c) < targets {
		c = make(Columns, targets)
	}
	c = c[:targets]
	var spare []float64
	for t := range c {
		if cap(c[t]) < rows {
			if spare == nil {
				spare = make([]float64, (targets-t)*rows)
			}
			c[t], spare = spare[:rows:rows], spare[rows:]
		}
		c[t] = c[t][:rows]
	}
	return c
}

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
	to.TopographicErrors = append(to.TopographicErrors, more.TopographicErrors...)
	to.Neighbors, to.NeighborDistances = append(to.Neighbors, more.Neighbors...), append(to.NeighborDistances, more.NeighborDistances...)
	to.Clamped += more.Clamped
}
