package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
)

// CheckRowWeights takes nil, or a weight for each of the data's rows, which must be in the host's memory.
func CheckRowWeights(weights []float64, data nets.Data) error {
	if weights == nil {
		return nil
	}
	bad := slices.IndexFunc(weights, func(w float64) bool { return !(w >= 0 && w <= math.MaxFloat32) })
	switch {
	case data.Backing() != nil && CodedRows(data.Matrix) == nil:
		return invalid.Errorf("only rows in the host's memory can have weights")
	case len(weights) != data.Rows:
		return invalid.Errorf("%d weights for %d rows", len(weights), data.Rows)
	case bad >= 0:
		return invalid.Errorf("row %d has the weight %g: want a finite number from 0 up", bad+1, weights[bad])
	case floats.Sum(weights) == 0:
		return invalid.Errorf("every row's weight is zero")
	}
	return nil
}
