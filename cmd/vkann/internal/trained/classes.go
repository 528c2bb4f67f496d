package trained

import (
	"context"
	"image/color"
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/colors"
	"github.com/vkann/vkann/nets"
)

// ClassLegend is for a model whose winners are its classes.
func ClassLegend(classes []string, scoring Scoring) Legend {
	label := func(class int) string {
		if class < 0 {
			return ""
		}
		return classes[class]
	}
	return Legend{
		Winners: len(classes), Columns: []string{"label"}, Score: "confidence", Scoring: scoring, Label: label, ByClass: true,
		Cells:  func(class int) []string { return []string{label(class)} },
		Colors: func() []color.NRGBA { return colors.Classes(len(classes)) },
	}
}

// ClusterLegend is for a model whose winners are clusters.
func ClusterLegend(clusters int, label func(cluster int) string) Legend {
	return Legend{
		Winners: clusters, Columns: []string{"cluster"}, Score: "distance", Scoring: Distance, Label: label,
		Cells:  func(cluster int) []string { return []string{strconv.Itoa(cluster)} },
		Colors: func() []color.NRGBA { return colors.Classes(clusters) },
	}
}

// mostValues bounds the results of one call to a net.
const mostValues = 1 << 22

// classPredictor runs a net that gives probabilities, on few enough rows at once that those not asked for take little memory.
type classPredictor struct {
	options   Options
	rowValues int // of results for each row
	classify  ClassifyFunc
	close     func() error
}

// NewClassPredictor adapts a net's classifier, which gives so many values for each row.
func NewClassPredictor(options Options, rowValues int, classify ClassifyFunc, release func() error) Predictor {
	return classPredictor{options, rowValues, classify, release}
}

// ClassifyFunc may leave out the classification or the densities.
type ClassifyFunc func(context.Context, nets.Matrix) (_ nets.Prediction, logDensities []float64, _ error)

func (c classPredictor) Close() error { return c.close() }

func (c classPredictor) Predict(ctx context.Context, x nets.Matrix) (p Prediction, _ error) {
	for first, most := 0, max(1, mostValues/c.rowValues); first < x.Rows; first += most {
		rows := min(most, x.Rows-first)
		found, logDensities, err := c.classify(ctx, x.Slice(first, first+rows))
		if err != nil {
			return p, err
		}
		if found.Classes != nil {
			p.Winners, p.Scores = append(p.Winners, found.Classes...), append(p.Scores, found.Scores...)
		}
		if c.options.Probabilities {
			p.Probabilities = append(p.Probabilities, found.Probabilities.Values...)
		}
		for _, v := range logDensities {
			if found.Classes == nil {
				p.Winners, p.Scores = append(p.Winners, 0), append(p.Scores, float32(v))
			} else if c.options.Densities {
				p.LogDensities = append(p.LogDensities, float32(v))
			}
		}
	}
	return p, nil
}
