package trained

import (
	"context"
	"image/color"

	"github.com/vkann/vkann/nets"
)

// IsRegression reports whether a model has targets.
func IsRegression(m nets.Model) bool { return m.Schema().Targets != nil }

// SupervisedLegend is for a model that predicts either classes or targets.
func SupervisedLegend(m nets.Model) Legend {
	if !IsRegression(m) {
		return ClassLegend(m.Classes(), Probability)
	}
	return Legend{
		Winners: 1, Scoring: NoScore, Label: func(int) string { return "" },
		Cells: func(int) []string { return nil }, Colors: func() []color.NRGBA { return make([]color.NRGBA, 1) },
	}
}

// RegressFunc may leave out the densities.
type RegressFunc func(context.Context, nets.Matrix) (values [][]float64, logDensities []float64, _ error)

type regressionPredictor struct {
	options   Options
	rowValues int
	regress   RegressFunc
	close     func() error
}

// NewRegressionPredictor is as [NewClassPredictor].
func NewRegressionPredictor(options Options, rowValues int, regress RegressFunc, release func() error) Predictor {
	return regressionPredictor{options, rowValues, regress, release}
}

func (r regressionPredictor) Close() error { return r.close() }

func (r regressionPredictor) Predict(ctx context.Context, x nets.Matrix) (Prediction, error) {
	p := Prediction{Winners: make([]int32, x.Rows), Scores: make([]float32, x.Rows)}
	for first, most := 0, max(1, mostValues/r.rowValues); first < x.Rows; first += most {
		values, logDensities, err := r.regress(ctx, x.Slice(first, min(x.Rows, first+most)))
		if err != nil {
			return p, err
		}
		if first == 0 {
			p.Estimates = values
		}
		for t := 0; first > 0 && t < len(values); t++ {
			p.Estimates[t] = append(p.Estimates[t], values[t]...)
		}
		for i := 0; r.options.Densities && i < len(logDensities); i++ {
			p.LogDensities = append(p.LogDensities, float32(logDensities[i]))
		}
	}
	return p, nil
}
