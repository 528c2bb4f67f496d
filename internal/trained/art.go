package trained

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/colors"
	"github.com/vkann/vkann/internal/console"
	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
)

// ART is a Fuzzy ART or ARTMAP model.
type ART struct{ *art.Model }

func loadART(r io.Reader) (Model, error) {
	m, err := art.Load(r)
	return ART{m}, err
}

// Kind implements [Model].
func (m ART) Kind() string {
	if m.Config().Supervised {
		return "artmap"
	}
	return "fuzzyart"
}

// Summary implements [Model].
func (m ART) Summary() string { return console.Count(m.Len(), "category", "categories") }

// RowWork implements [Model].
func (m ART) RowWork() float64 { return 4 * float64(m.Len()*len(m.Schema().Means)) }

// Legend implements [Model].
func (m ART) Legend() Legend {
	if m.Config().Supervised {
		return classLegend(m.Classes(), Match)
	}
	return m.categoryLegend()
}

func (m ART) categoryLegend() Legend {
	return Legend{
		Winners: m.Len(), Columns: []string{"category"}, Score: "match", Label: m.Label,
		Cells:  func(category int) []string { return []string{strconv.Itoa(category)} },
		Colors: func() []color.NRGBA { return colors.Classes(m.Len()) },
	}
}

// Export implements [Model].
func (m ART) Export(unscaled bool) (columns []string, weights nets.Matrix) {
	columns = featureNames(m.Schema())
	if unscaled {
		for _, c := range m.Categories() {
			for i := range c.Low {
				weights.Values = append(weights.Values, c.Low[i]/2+c.High[i]/2)
			}
		}
	} else {
		for _, name := range columns {
			columns = append(columns, "not "+name)
		}
		for _, v := range slices.Concat(m.Weights()...) {
			weights.Values = append(weights.Values, float32(v))
		}
	}
	weights.Rows, weights.Cols = m.Len(), len(columns)
	return columns, weights
}

type artPredictor struct {
	*art.Classifier
	classes []int32 // of ARTMAP's categories
}

// NewPredictor implements [Model].
func (m ART) NewPredictor(device *nets.Device, options Options) (_ Predictor, err error) {
	var p artPredictor
	if m.Config().Supervised {
		p.classes = model.ClassIndices(m.Classes(), labelsOf(m.categoryLegend()))
	}
	vigilance := m.Vigilance()
	if options.Vigilance != nil {
		vigilance = *options.Vigilance
	}
	p.Classifier, err = m.NewClassifier(device, vigilance)
	return p, err
}

func (p artPredictor) Predict(ctx context.Context, x nets.Matrix) (Prediction, error) {
	result, err := p.Classify(ctx, x)
	for i, category := range result.Categories {
		if p.classes != nil && category >= 0 {
			result.Categories[i] = p.classes[category]
		}
	}
	return Prediction{Winners: result.Categories, Scores: result.Matches, Clamped: result.Clamped}, err
}

// Details implements [Model].
func (m ART) Details() map[string]any {
	type category struct {
		Patterns int       `json:"patterns"`
		Label    string    `json:"label,omitempty"`
		Low      []float32 `json:"low"`
		High     []float32 `json:"high"`
	}
	var categories []category
	for j, c := range m.Categories() {
		categories = append(categories, category{c.Patterns, m.Label(j), c.Low, c.High})
	}
	return map[string]any{"scale": m.Config().Scale, "parameters": m.Config(), "categories": categories, "weights": m.Weights()}
}

// Describe implements [Model].
func (m ART) Describe(w io.Writer) {
	config, categories := m.Config(), m.Categories()
	fmt.Fprintf(w, "scaling\t%s\n", scaleName(config.Scale))
	fmt.Fprintf(w, "settings\tvigilance %g, alpha %g, beta %g", config.Vigilance, config.Alpha, config.Beta)
	if config.MaxCategories > 0 {
		fmt.Fprintf(w, ", at most %d categories", config.MaxCategories)
	}
	describeWinners(w, m, m.categoryLegend(), "patterns", func(j int) int { return categories[j].Patterns }, func(j, feature int) string {
		if low, high := categories[j].Low[feature], categories[j].High[feature]; low != high {
			return fmt.Sprintf("%.7g to %.7g", low, high)
		}
		return fmt.Sprintf("%.7g", categories[j].Low[feature])
	})
}
