package validate

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Importances says how far a model's score falls when one column's values are shuffled among the rows.
type Importances struct {
	Measure Measure `json:"measure"`
	// Baseline is the score with no column shuffled.
	Baseline float64 `json:"baseline"`
	// Columns is in the order of [nets.Schema.Sources].
	Columns []Importance `json:"columns"`
}

// Importance is the mean and the standard deviation of one column's falls.
type Importance struct {
	Column string  `json:"column"`
	Mean   float64 `json:"mean"`
	Spread float64 `json:"spread"`
}

// PermutationImportance shuffles each column so many times. The features of a categorical column move together.
// Without labels or targets, the measure is Agreement with the model's own answers, or LogDensity. Progress may be nil.
func PermutationImportance(ctx context.Context, device *nets.Device, m nets.Predictor, data nets.Data, repeats int, progress func(nets.Progress)) (all Importances, err error) {
	schema := m.Schema()
	if repeats < 1 {
		return all, invalid.Errorf("%d repeats: want 1 or more", repeats)
	}
	if err := model.CheckData(data, len(schema.Means)); err != nil {
		return all, err
	}
	if all.Measure, err = measureOf(m, data); err != nil {
		return all, err
	}
	before, err := m.Predict(ctx, device, data.Matrix)
	if err != nil {
		return all, err
	}
	score := newJudge(ctx, device, m, all.Measure, data)
	if all.Measure == Silhouette || all.Measure == QuantizationError {
		groups := groupsOf(m, before)
		all.Measure, score = Agreement, func(p nets.Prediction) (float64, error) {
			return float64(agreeing(groupsOf(m, p), groups, -1)) / float64(data.Rows), nil
		}
	}
	if all.Baseline, err = score(before); err != nil {
		return all, err
	}
	x, sources, names := data.Select(seeded.Sequence(data.Rows)), schema.Sources(), schema.FeatureNames()
	for i, source := range sources {
		falls := make([]float64, repeats)
		for repeat := range falls {
			order := seeded.Sequence(data.Rows)
			seeded.Shuffle(order, 1, repeat)
			moveColumn(x, data.Matrix, source, order)
			p, err := m.Predict(ctx, device, x)
			if err != nil {
				return all, err
			}
			shuffled, _ := score(p) // it fails only for the data, which it has taken once
			falls[repeat] = all.Baseline - shuffled
		}
		moveColumn(x, data.Matrix, source, seeded.Sequence(data.Rows))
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
		if move(from); x.Gaps && !slices.ContainsFunc(x.Row(i), isValue) {
			move(i)
		}
	}
}
