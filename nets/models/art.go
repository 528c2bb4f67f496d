package models

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
)

func fuzzyARTKind() Kind {
	return Kind{
		Name: "fuzzyart", Title: "Fuzzy ART", Purpose: "Cluster rows or pixels with Fuzzy ART",
		Method: "Fuzzy ART sorts rows into categories. A category is a box, with a range for each column, that grows to take in similar rows. " +
			"A row that fits no box well enough starts a new one, and the higher the vigilance, the smaller the boxes.",
		Labels: NameClusters, Scale: nets.MinMax, Measure: metrics.Silhouette, Winner: []string{"category"}, Score: "match",
		Serial:      "the order of the rows matters, as each changes the categories that the next one meets",
		newTraining: func(resumed nets.Predictor) training { return newARTTraining(resumed, false) },
		describe:    describeWith(describeART), classifier: classifierFrom((*art.Model).NewClassifier), learner: learnerFrom((*art.Model).NewLearner),
	}
}

func artmapKind() Kind {
	k := fuzzyARTKind()
	k.Name, k.Title, k.Purpose = "artmap", "ARTMAP", "Learn classes with ARTMAP, the supervised Fuzzy ART"
	k.Method = "ARTMAP covers each class with categories. A category is a box, with a range for each column, " +
		"that grows to take in similar rows of its class. A new row gets the class of the box that fits it best."
	k.Labels, k.Measure, k.Winner, k.Score = Required, "", nil, ""
	k.newTraining = func(resumed nets.Predictor) training { return newARTTraining(resumed, true) }
	return k
}

type artTraining struct {
	config art.Config
	learn  func(context.Context, *nets.Device, nets.Data, art.Config) (*art.Model, art.Report, error)
}

func newARTTraining(resumed nets.Predictor, supervised bool) training {
	if old, resuming := resumed.(*art.Model); resuming {
		return &artTraining{old.Config(), old.Resume}
	}
	a := &artTraining{art.DefaultConfig(), art.Train}
	a.config.Supervised = supervised
	return a
}

func (a *artTraining) settings() []Setting {
	c := &a.config
	return []Setting{
		floatSetting("vigilance", &c.Vigilance, Range{Max: 1}, "from 0 to 1; higher gives more and smaller categories"),
		floatSetting("alpha", &c.Alpha, Range{Max: 1000, ExcludesMin: true}, "the choice parameter, above 0").fixedBy("alpha"),
		floatSetting("beta", &c.Beta, Range{Max: 1, ExcludesMin: true}, "the learning rate; 1 is fast learning"),
		intSetting("max-categories", &c.MaxCategories, 0, math.Inf(1), "create at most `N` categories; rows that need more are not learned"),
	}
}

func (a *artTraining) shared() (*nets.Schedule, *nets.Scale) {
	return &a.config.Schedule, &a.config.Scale
}

func (a *artTraining) complete(t *Trainer) error {
	if !a.config.Shuffle {
		t.warnIfSeedGiven(message.New("on rows in the file's order; give %s", message.Set("order", "random")))
	}
	if method := a.config.Scale.Method; t.isGiven("scale") && (method == nets.Standard || method == nets.Robust) {
		t.Warnings.warn("%s puts about half of the values below 0, and Fuzzy ART clamps them all to 0; leave it out, and shorten a long tail with %s",
			message.Set("scale", string(method)), message.Name("transform"))
	}
	return a.config.Check()
}

// work depends on the number of categories, which shows only as they are learned.
func (*artTraining) work(DataSize) nets.Work { return nets.Work{} }

func (a *artTraining) train(ctx context.Context, _ *Trainer, device *nets.Device, data nets.Data, notes *Notes) (nets.Predictor, error) {
	m, report, err := a.learn(ctx, device, data, a.config)
	if err != nil {
		return nil, err
	}
	*notes = append(*notes, ClampedNotes(report.Clamped)...)
	if report.Unlearned > 0 {
		notes.warn("did not learn %s that needed more than %s; a lower %s needs fewer", plural.Count(report.Unlearned, "pattern", "patterns"),
			message.Set("max-categories", strconv.Itoa(a.config.MaxCategories)), message.Name("vigilance"))
	}
	return m, nil
}

// ClampedNotes returns a warning if Fuzzy ART has clamped any values, as a prediction's Clamped counts them.
func ClampedNotes(count int) (notes Notes) {
	if count > 0 {
		notes.warn("clamped %s outside the scaling range", plural.Count(count, "value", "values"))
	}
	return notes
}

func describeART(m *art.Model, d *Description) {
	config, categories := m.Config(), numberedLegend(fuzzyARTKind(), m.Len(), metrics.Match, m.Label)
	d.Summary, d.RowCost = plural.Count(m.Len(), "category", "categories"), 4*float64(m.Len()*len(m.Schema().Means))
	d.Groups = func() Groups { return artGroups(m) }
	categories.Groups = d.Groups
	d.Legend, d.Parameters = categories, []any{config}
	usualVigilance := config.Vigilance
	if config.Supervised {
		d.Legend, usualVigilance = classLegend(m.Classes(), metrics.Match), 0
	}
	if config.MaxCategories == 0 {
		d.Parameters = append(d.Parameters, map[string]string{"max_categories": "no limit"})
	}
	if m.Vigilance() != usualVigilance {
		d.Parameters = append(d.Parameters, map[string]float64{"vigilance when measured": m.Vigilance()})
	}
	d.Weights = func(unscaled bool) ([]string, nets.Matrix) { return artWeights(m, unscaled) }
	d.details = func() map[string]any { return artDetails(m) }
	d.inspect = func(w inspection) {
		fmt.Fprintf(w, "settings\tvigilance %g, alpha %g, beta %g", config.Vigilance, config.Alpha, config.Beta)
		if config.MaxCategories > 0 {
			fmt.Fprintf(w, ", at most %d categories", config.MaxCategories)
		}
		listGroups(w, m, categories, "patterns", nil)
	}
}

func artGroups(m *art.Model) Groups {
	g := Groups{One: "category", Many: "categories", Counted: "wins in training", Label: m.Label, Centres: artCentres(m), Bounds: artBounds(m)}
	for _, c := range m.Categories() {
		g.Counts = append(g.Counts, c.Patterns)
	}
	g.Shown = inUnits(m, "the range of the rows that it learned")
	if m.Config().Beta < 1 {
		g.Shown = inUnits(m, "its box") + " (slow learning leaves that narrower than the range of its rows)"
	}
	return g
}

// artBounds gives the boxes with the data's digits. A value outside the scaling range was clamped to it, so a box that
// reaches the edge of that range is widened to the bound of the training rows.
func artBounds(m *art.Model) func(category, feature int) (low, high float64) {
	categories, schema, scaling, weights := m.Categories(), m.Schema(), m.Scaling(), m.Weights()
	features := len(schema.Means)
	return func(j, i int) (low, high float64) {
		low, high = float64(categories[j].Low[i]), float64(categories[j].High[i])
		if _, precise := schema.Precise[i]; precise {
			corners := nets.Matrix{Rows: 2, Cols: features, Values: make([]float32, 2*features)}
			corners.Row(0)[i], corners.Row(1)[i] = float32(weights.At(j, i)), float32(1-weights.At(j, features+i))
			corners = scaling.Invert(corners)
			low, high = corners.At(0, i), corners.At(1, i)
		}
		if schema.Least == nil || scaling.Method == nets.Unit {
			return low, high
		}
		if weights.At(j, i) == 0 {
			low = min(low, schema.Least[i])
		}
		if weights.At(j, features+i) == 0 {
			high = max(high, schema.Greatest[i])
		}
		return low, high
	}
}

// artCentres gives the middle of each category's box, in the data's own units.
func artCentres(m *art.Model) nets.Matrix {
	features := len(m.Schema().Means)
	centres := nets.Matrix{Rows: m.Len(), Cols: features, Values: make([]float32, m.Len()*features)}
	if s := m.Scaling(); s.Precise == nil && s.Transforms == nil {
		for j, c := range m.Categories() {
			for i := range features {
				centres.Row(j)[i] = c.Low[i]/2 + c.High[i]/2
			}
		}
		return centres
	}
	// The bounds of a precise feature have more digits than float32 holds, and a transformed one is not
	// spread evenly between them, so the middle is found in scaled space.
	weights := m.Weights()
	for j := range m.Len() {
		for i := range features {
			centres.Row(j)[i] = float32((weights.At(j, i) + 1 - weights.At(j, features+i)) / 2)
		}
	}
	return m.Scaling().Invert(centres)
}

func artWeights(m *art.Model, unscaled bool) (columns []string, weights nets.Matrix) {
	columns = m.Schema().FeatureNames()
	if unscaled {
		return columns, artCentres(m)
	}
	for _, name := range columns {
		columns = append(columns, "not "+name)
	}
	weights = m.Weights()
	weights.Remainders = nil
	return columns, weights
}

func artDetails(m *art.Model) map[string]any {
	type category struct {
		Patterns int       `json:"patterns"`
		Label    string    `json:"label,omitempty"`
		Low      []float32 `json:"low"`
		High     []float32 `json:"high"`
	}
	var categories []category
	var rows [][]float64
	weights := m.Weights()
	for j, c := range m.Categories() {
		categories, rows = append(categories, category{c.Patterns, m.Label(j), c.Low, c.High}), append(rows, mat.Row(nil, j, weights))
	}
	return map[string]any{"parameters": m.Config(), "categories": categories, "weights": rows}
}
