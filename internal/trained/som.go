package trained

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"strconv"

	"github.com/vkann/vkann/internal/colors"
	"github.com/vkann/vkann/internal/lattice"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

// SOM is a self-organizing map.
type SOM struct{ *som.Model }

func loadSOM(r io.Reader) (Model, error) {
	m, err := som.Load(r)
	return SOM{m}, err
}

// Kind implements [Model].
func (SOM) Kind() string { return "som" }

// Lattice is the map's geometry.
func (m SOM) Lattice() lattice.Lattice {
	c := m.Config()
	return lattice.Lattice{Width: c.Width, Height: c.Height, Hexagonal: c.Topology == som.Hex, Toroidal: c.Toroidal}
}

// Summary implements [Model].
func (m SOM) Summary() string { return fmt.Sprintf("%dx%d units", m.Config().Width, m.Config().Height) }

// RowWork implements [Model].
func (m SOM) RowWork() float64 { return 3 * float64(m.Len()*len(m.Schema().Means)) }

// Legend implements [Model].
func (m SOM) Legend() Legend {
	l := m.Lattice()
	return Legend{
		Winners: m.Len(), Columns: []string{"unit", "x", "y"}, Score: "distance", Scoring: Distance, Label: m.Label,
		Colors: func() []color.NRGBA { return colors.Units(l) },
		Cells: func(unit int) []string {
			return []string{strconv.Itoa(unit), strconv.Itoa(unit % l.Width), strconv.Itoa(unit / l.Width)}
		},
	}
}

// Export implements [Model].
func (m SOM) Export(unscaled bool) ([]string, nets.Matrix) {
	if unscaled {
		return featureNames(m.Schema()), m.Codebook()
	}
	return featureNames(m.Schema()), m.Weights()
}

type somPredictor struct{ *som.Classifier }

// NewPredictor implements [Model].
func (m SOM) NewPredictor(device *nets.Device, _ Options) (Predictor, error) {
	classifier, err := m.NewClassifier(device)
	return somPredictor{classifier}, err
}

func (p somPredictor) Predict(ctx context.Context, x nets.Matrix) (Prediction, error) {
	result, err := p.Classify(ctx, x)
	return Prediction{Winners: result.Units, Scores: result.Distances, Apart: result.Apart}, err
}

// Details implements [Model].
func (m SOM) Details() map[string]any {
	weights := m.Weights()
	details := map[string]any{
		"scale": m.Config().Scale, "parameters": m.Config(), "last_run": m.LastRun(), "hits": m.Hits(), "umatrix": m.UMatrix(),
		"weights": rowsOf(weights),
	}
	if len(m.Classes()) > 0 {
		details["labels"] = labelsOf(m.Legend())
	}
	return details
}

// Describe implements [Model].
func (m SOM) Describe(w io.Writer) {
	c, run, codebook, hits := m.Config(), m.LastRun(), m.Codebook(), m.Hits()
	shape := map[bool]string{false: "flat", true: "toroidal"}[c.Toroidal]
	fmt.Fprintf(w, "scaling\t%s\n", scaleName(c.Scale))
	fmt.Fprintf(w, "settings\t%s, %s, %s distance, %s neighborhood\n", c.Topology, shape, c.Metric, c.Neighborhood)
	fmt.Fprintf(w, "trained\t%s, epochs %d, radius %g:%g", c.Mode, run.Epochs, run.Radius.From, run.Radius.To)
	if c.Mode == som.Online {
		fmt.Fprintf(w, ", rate %g:%g", run.Rate.From, run.Rate.To)
	}
	describeWinners(w, m, m.Legend(), "hits", func(unit int) int { return hits[unit] }, func(unit, feature int) string {
		return fmt.Sprintf("%.5g", codebook.Row(unit)[feature])
	})
}
