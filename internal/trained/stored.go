package trained

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/colors"
	"github.com/vkann/vkann/internal/console"
	"github.com/vkann/vkann/internal/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/parzen"
)

// Parzen is a model of Parzen windows.
type Parzen struct{ *parzen.Model }

// KNN is a nearest-neighbour model.
type KNN struct{ *knn.Model }

func loadParzen(r io.Reader) (Model, error) {
	m, err := parzen.Load(r)
	return Parzen{m}, err
}

func loadKNN(r io.Reader) (Model, error) {
	m, err := knn.Load(r)
	return KNN{m}, err
}

// Kind implements [Model].
func (Parzen) Kind() string { return "parzen" }

// Kind implements [Model].
func (KNN) Kind() string { return "knn" }

// Summary implements [Model].
func (m Parzen) Summary() string {
	return fmt.Sprintf("%s with sigma %.4g", console.Count(m.Len(), "window", "windows"), m.Config().Sigma)
}

// Summary implements [Model].
func (m KNN) Summary() string {
	return fmt.Sprintf("%s with k %d", console.Count(m.Len(), "row", "rows"), m.Config().K)
}

// RowWork implements [Model].
func (m Parzen) RowWork() float64 { return 3 * float64(m.Len()*len(m.Schema().Means)) }

// Legend implements [Model].
func (m Parzen) Legend() Legend {
	if len(m.Classes()) > 0 {
		return classLegend(m.Classes(), Probability)
	}
	return Legend{
		Winners: 1, Score: "log_density", Scoring: LogDensity, Label: func(int) string { return "" },
		Cells: func(int) []string { return nil }, Colors: func() []color.NRGBA { return colors.Classes(1) },
	}
}

// RowWork implements [Model].
func (m KNN) RowWork() float64 { return 3 * float64(m.Len()*len(m.Schema().Means)) }

// Legend implements [Model].
func (m KNN) Legend() Legend { return classLegend(m.Classes(), Probability) }

// NewPredictor implements [Model].
func (m Parzen) NewPredictor(device *nets.Device, options Options) (Predictor, error) {
	c, err := m.NewClassifier(device)
	return classPredictor{options, len(m.Classes()) + 4, func(ctx context.Context, x nets.Matrix) (nets.Classification, []float64, error) {
		result, err := c.Classify(ctx, x)
		return result.Classification, result.LogDensities, err
	}, c.Close}, err
}

// NewPredictor implements [Model].
func (m KNN) NewPredictor(device *nets.Device, options Options) (Predictor, error) {
	c, err := m.NewClassifier(device)
	return classPredictor{options, len(m.Classes()) + 2*m.Config().K, func(ctx context.Context, x nets.Matrix) (nets.Classification, []float64, error) {
		result, err := c.Classify(ctx, x)
		return result.Classification, nil, err
	}, c.Close}, err
}

// Export implements [Model].
func (m Parzen) Export(unscaled bool) ([]string, nets.Matrix) {
	return featureNames(m.Schema()), m.Rows(unscaled).Matrix
}

// Export implements [Model].
func (m KNN) Export(unscaled bool) ([]string, nets.Matrix) {
	return featureNames(m.Schema()), m.Rows(unscaled).Matrix
}

// Details implements [Model].
func (m Parzen) Details() map[string]any {
	return rowDetails(m.Config(), m.Config().Scale, m.Rows(false))
}

// Details implements [Model].
func (m KNN) Details() map[string]any { return rowDetails(m.Config(), m.Config().Scale, m.Rows(false)) }

// Describe implements [Model].
func (m Parzen) Describe(w io.Writer) {
	describeRows(w, m.Config().Scale, m.Classes(), m.Rows(false).Labels)
}

// Describe implements [Model].
func (m KNN) Describe(w io.Writer) {
	describeRows(w, m.Config().Scale, m.Classes(), m.Rows(false).Labels)
}

func rowsOf(m nets.Matrix) [][]float32 { return slices.Collect(slices.Chunk(m.Values, m.Cols)) }

func rowDetails(config any, scale nets.Scale, rows nets.Data) map[string]any {
	return map[string]any{"scale": scale, "parameters": config, "weights": rowsOf(rows.Matrix), "labels": append([]string{}, rows.Labels...)}
}

func describeRows(w io.Writer, scale nets.Scale, classes, labels []string) {
	fmt.Fprintf(w, "scaling\t%s\n", scaleName(scale))
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	for i, class := range classes {
		if i == 0 {
			fmt.Fprint(w, "\nclass\trows\n")
		}
		fmt.Fprintf(w, "%s\t%d\n", safetext.Line(class), counts[class])
	}
}
