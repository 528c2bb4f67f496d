package trained

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/vkann/vkann/internal/console"
	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/internal/safetext"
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

// Legend implements [Model].
func (m ART) Legend() Legend {
	if m.Config().Supervised {
		return classLegend(m.Classes())
	}
	return Legend{
		Winners: m.Len(), Columns: []string{"category"}, Score: "match", Label: m.Label,
		Cells: func(category int) []string { return []string{strconv.Itoa(category)} },
	}
}

func classLegend(classes []string) Legend {
	label := func(class int) string {
		if class < 0 {
			return ""
		}
		return classes[class]
	}
	return Legend{
		Winners: len(classes), Columns: []string{"label"}, Score: "confidence", Label: label, ByClass: true,
		Cells: func(class int) []string { return []string{label(class)} },
	}
}

type artPredictor struct {
	*art.Classifier
	classes []int32 // of ARTMAP's categories
}

// NewPredictor implements [Model].
func (m ART) NewPredictor(device *nets.Device, options Options) (_ Predictor, err error) {
	var p artPredictor
	if m.Config().Supervised {
		labels := make([]string, m.Len())
		for j := range labels {
			labels[j] = m.Label(j)
		}
		p.classes = model.ClassIndices(m.Classes(), labels)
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
	config, schema, labelled := m.Config(), m.Schema(), len(m.Classes()) > 0
	shown := min(len(schema.Means), mostListed)
	fmt.Fprintf(w, "scaling\t%s\n", scaleName(config.Scale))
	fmt.Fprintf(w, "settings\tvigilance %g, alpha %g, beta %g", config.Vigilance, config.Alpha, config.Beta)
	if config.MaxCategories > 0 {
		fmt.Fprintf(w, ", at most %d categories", config.MaxCategories)
	}
	if shown < len(schema.Means) {
		fmt.Fprintf(w, "\nshown\tthe first %d features; --json has them all", shown)
	}

	fmt.Fprint(w, "\n\ncategory\tpatterns")
	if labelled {
		fmt.Fprint(w, "\tlabel")
	}
	for i := range shown {
		fmt.Fprint(w, "\t", featureName(schema, i))
	}
	for j, c := range m.Categories() {
		fmt.Fprintf(w, "\n%d\t%d", j, c.Patterns)
		if labelled {
			fmt.Fprint(w, "\t", safetext.Line(m.Label(j)))
		}
		for i := range shown {
			if fmt.Fprintf(w, "\t%.7g", c.Low[i]); c.High[i] != c.Low[i] {
				fmt.Fprintf(w, " to %.7g", c.High[i])
			}
		}
	}
	fmt.Fprintln(w)
}
