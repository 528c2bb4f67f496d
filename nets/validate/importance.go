package validate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
)

// Importances says how far a model's score falls, or its loss rises, when one column's values are shuffled among the rows.
type Importances struct {
	Measure metrics.Measure `json:"measure"`
	// Baseline is the score with no column shuffled.
	Baseline float64 `json:"baseline"`
	// Columns is in the order of [nets.Schema.Sources].
	Columns []Importance `json:"columns"`
	// Rows counts the rows that were shuffled. They are fewer than SampledFrom if a [Sample] chose them.
	Rows, SampledFrom int `json:"-"`
}

// Change is the word for what an importance is: a "fall" in a score, or a "rise" in a loss.
func (all Importances) Change() string {
	if all.Measure.IsLoss() {
		return "rise"
	}
	return "fall"
}

// Ranked lists the columns, the most important first.
func (all Importances) Ranked() []Importance {
	return slices.SortedStableFunc(slices.Values(all.Columns), func(a, b Importance) int { return cmp.Compare(b.Mean, a.Mean) })
}

// Importance is the mean and the standard deviation of one column's falls.
type Importance struct {
	Column string  `json:"column"`
	Mean   float64 `json:"mean"`
	Spread float64 `json:"spread"`
}

// PermutationImportance shuffles each column in turn, and repeats that to take the mean. The features of a categorical column move together.
// The measure is R² or the accuracy. For imbalanced classes it is the AUC or, without probabilities, the balanced accuracy. Without labels
// or targets, it is the agreement with the model's own answers, or the mean log density. Progress may be nil.
func PermutationImportance(ctx context.Context, device *nets.Device, m nets.Predictor, data nets.Data, repeats int, progress func(nets.Progress)) (Importances, error) {
	return ImportanceBy(ctx, device, m, data, "", repeats, progress)
}

// ImportanceBy is [PermutationImportance] with a choice of measure.
func ImportanceBy(ctx context.Context, device *nets.Device, m nets.Predictor, data nets.Data, measure metrics.Measure, repeats int, progress func(nets.Progress)) (all Importances, err error) {
	schema, d := m.Schema(), models.Describe(m)
	if repeats < 1 {
		return all, invalid.Errorf("%d repeats: want 1 or more", repeats)
	}
	if err := model.CheckData(data, len(schema.Means)); err != nil {
		return all, err
	}
	data.Matrix = data.Expanded()
	all.Rows, all.SampledFrom, all.Measure = data.Rows, data.Rows, measure
	if measure == "" {
		all.Measure, err = importanceMeasure(d, m.Classes(), data)
	}
	if err := cmp.Or(err, d.CheckMeasure(all.Measure, data)); err != nil {
		return all, err
	}
	predict, err := newShuffling(ctx, device, m, data.Matrix)
	if err != nil {
		return all, err
	}
	var own []int32 // each row's group, with no column shuffled
	score := func(column nets.Source, order []int) (float64, error) {
		p, err := predict(column, order)
		if err != nil {
			return 0, err
		}
		if all.Measure == metrics.Agreement {
			if own == nil {
				own = metrics.GroupsOf(p)
			}
			return agreement(metrics.GroupsOf(p), own), nil
		}
		scorer := all.Measure.NewScorer(m.Classes(), data)
		scorer.Add(m, data, p)
		return scorer.Score(ctx, device)
	}
	sources, names := schema.Sources(), schema.FeatureNames()
	all.Baseline, err = score(sources[0], seeded.Sequence(data.Rows))
	if err != nil {
		return all, err
	}
	for i, source := range sources {
		falls := make([]float64, repeats)
		for repeat := range falls {
			order := seeded.Sequence(data.Rows)
			seeded.Shuffle(order, 1, repeat)
			shuffled, err := score(source, order)
			if err != nil {
				return all, err
			}
			falls[repeat] = all.Measure.Gain(all.Baseline, shuffled)
		}
		mean, spread := stat.PopMeanStdDev(falls, nil)
		name := names[source.First]
		if source.Categories != nil {
			name = strings.TrimSuffix(name, "="+source.Categories[0])
		}
		all.Columns = append(all.Columns, Importance{name, mean, spread})
		if progress != nil {
			progress(nets.Progress{Done: i + 1, Total: len(sources)})
		}
	}
	return all, nil
}

// shuffling answers a table in which each row i has the column's value of row order[i].
type shuffling func(column nets.Source, order []int) (nets.Prediction, error)

func newShuffling(ctx context.Context, device *nets.Device, m nets.Predictor, original nets.Matrix) (shuffling, error) {
	if net, isMLP := m.(*mlp.Model); isMLP {
		if s, err := net.NewShuffler(ctx, device, original); s != nil || err != nil {
			return func(column nets.Source, order []int) (nets.Prediction, error) { return s.Classify(ctx, column, order) }, err
		}
	}
	inPlace := seeded.Sequence(original.Rows)
	x := original.Select(inPlace)
	return func(column nets.Source, order []int) (nets.Prediction, error) {
		moveColumn(x, original, column, order)
		defer moveColumn(x, original, column, inPlace)
		return m.Predict(ctx, device, x)
	}, nil
}

// moveColumn gives each row of x the column's value in another row of the original. A row that a gap would leave
// with no values keeps its own.
func moveColumn(x, original nets.Matrix, column nets.Source, order []int) {
	isValue := func(v float32) bool { return !math.IsNaN(float64(v)) }
	for i, from := range order {
		move := func(from int) {
			copy(x.Row(i)[column.First:][:column.Len()], original.Row(from)[column.First:])
			if remainders := x.Remainders[column.First]; remainders != nil {
				remainders[i] = original.Remainders[column.First][from]
			}
		}
		move(from)
		if x.Gaps && !slices.ContainsFunc(x.Row(i), isValue) {
			move(i)
		}
	}
}

func importanceMeasure(d *models.Description, classes []string, data nets.Data) (metrics.Measure, error) {
	measure, err := d.MeasureOn(data)
	if measure == metrics.AdjustedRand && len(classes) > 0 {
		measure = metrics.AccuracyFor(data.Labels)
	}
	switch {
	case measure.Subject() == metrics.OfClusters, measure == metrics.QuantizationError:
		return metrics.Agreement, nil
	case measure == metrics.BalancedAccuracy && d.Legend.RanksClasses(len(classes)):
		return metrics.AUC, nil
	}
	return measure, err
}

func agreement(a, b []int32) float64 {
	same := 0.0
	for row, group := range a {
		if group == b[row] {
			same++
		}
	}
	return same / float64(len(a))
}
