package metrics

import (
	"context"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/linkage"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/internal/silhouette"
)

// Measure names one number by which to compare models. Higher is better for all of them.
type Measure string

// The measures. All but the first two are for data without labels or targets, and are in scaled space.
const (
	Accuracy          Measure = "accuracy" // a row with no winner is wrong
	R2                Measure = "r2"       // the mean over the targets
	MeanLogDensity    Measure = "mean_log_density"
	Silhouette        Measure = "silhouette"             // of clusters or categories, on up to 3,000 rows
	QuantizationError Measure = "neg_quantization_error" // of a map without clusters, with a minus sign
	Agreement         Measure = "agreement"              // the share of rows that keep the cluster, category or unit that they have in the data
)

// Words spells the measure for a person.
func (m Measure) Words() string {
	return strings.NewReplacer("neg_", "minus ", "_", " ", "r2", "R²").Replace(string(m))
}

// Scorer scores one prediction after another for the same rows, with one goroutine at a time.
type Scorer func(nets.Prediction) (float64, error)

var errNothingToCompare = invalid.Errorf("no row has a label or target to compare with")

// Scorer prepares to score a model's predictions for data's rows.
func (m Measure) Scorer(ctx context.Context, device *nets.Device, predictor nets.Predictor, data nets.Data) (Scorer, error) {
	switch m {
	case Accuracy:
		return accuracyScorer(predictor.Classes(), data.Labels), nil
	case R2:
		return r2Scorer(predictor.Schema().Targets, data.Targets), nil
	case Silhouette:
		return func(p nets.Prediction) (float64, error) {
			return meanSilhouette(ctx, device, predictor, data.Matrix, groupsOf(p))
		}, nil
	case MeanLogDensity:
		return func(p nets.Prediction) (float64, error) { return mean(p.Scores), nil }, nil
	case QuantizationError:
		return func(p nets.Prediction) (float64, error) { return -mean(p.Scores), nil }, nil
	case Agreement:
		own, err := predictor.Predict(ctx, device, data.Matrix)
		return func(p nets.Prediction) (float64, error) { return agreement(groupsOf(p), groupsOf(own)), nil }, err
	}
	return nil, invalid.Errorf("%.40q is not a measure", m)
}

func accuracyScorer(classes, labels []string) Scorer {
	confusion := NewConfusion(classes)
	counters := confusion.countersOf(labels)
	return func(p nets.Prediction) (float64, error) {
		if len(confusion.truths) == 0 || len(classes) == 0 {
			return 0, errNothingToCompare
		}
		var m Measures
		confusion.reset()
		confusion.count(counters, p.Classes)
		confusion.measureClasses(&m)
		return *m.Accuracy, nil
	}
}

func r2Scorer(names []string, targets [][]float64) Scorer {
	return func(p nets.Prediction) (float64, error) {
		sums := newRegressionSums(names)
		if len(targets) == len(names) {
			sums.add(targets, p.Values)
		}
		if sums.rows == 0 {
			return 0, errNothingToCompare
		}
		return sums.fit().R2, nil
	}
}

// groupsOf gives each row's cluster or category, or else its winner.
func groupsOf(p nets.Prediction) []int32 {
	if p.Clusters != nil {
		return p.Clusters
	}
	return p.Winners
}

func mean(scores []float32) (mean float64) {
	for _, score := range scores {
		mean += float64(score) / float64(len(scores))
	}
	return mean
}

func agreement(a, b []int32) float64 {
	same := 0.0
	for i, group := range a {
		if group == b[i] {
			same++
		}
	}
	return ratio(same, len(a))
}

// meanSilhouette gives a row with no winner a cluster of its own, and so a silhouette of 0.
func meanSilhouette(ctx context.Context, device *nets.Device, m nets.Predictor, x nets.Matrix, groups []int32) (float64, error) {
	rows := seeded.Pick(x.Rows, min(x.Rows, silhouette.MostRows), 1, -1)
	sample, own := x.Select(rows), make([]int32, len(rows))
	scaling.FillGaps(&sample, m.Schema())
	for i, row := range rows {
		if own[i] = groups[row]; own[i] < 0 {
			own[i] = int32(-1 - i)
		}
	}
	own = linkage.Renumber(own)
	backend, err := model.Backend(device)
	if err != nil {
		return 0, err
	}
	within := make([]int32, slices.Max(own)+1)
	for group := range within {
		within[group] = int32(group)
	}
	distances, err := silhouette.Measure(ctx, backend, model.Padded(m.Scaling().Apply(sample).Values, x.Cols), own, len(within))
	if err != nil {
		return 0, err
	}
	return distances.Mean(within), nil
}
