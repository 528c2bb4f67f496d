package validate

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/silhouette"
	"github.com/vkann/vkann/nets/internal/ward"
)

// Measure names a score. Higher is better for all of them.
type Measure string

// The measures. All but the first two are for data without labels or targets, and are in scaled space.
const (
	Accuracy          Measure = "accuracy" // a row with no winner is wrong
	R2                Measure = "r2"       // the mean over the targets
	LogDensity        Measure = "mean_log_density"
	Silhouette        Measure = "silhouette"             // of clusters or categories, on up to 3,000 rows
	QuantizationError Measure = "neg_quantization_error" // of a map without clusters, with a minus sign
	Agreement         Measure = "agreement"              // the share of rows that keep their cluster, category or unit
)

// measureOf chooses the measure for a model on data.
func measureOf(m nets.Predictor, data nets.Data) (Measure, error) {
	switch kind, targets := m.Kind(), len(m.Schema().Targets); {
	case targets > 0 && len(data.Targets) == targets:
		return R2, nil
	case len(m.Classes()) > 0 && data.Labels != nil:
		return Accuracy, nil
	case kind == "parzen" && targets == 0 && len(m.Classes()) == 0:
		return LogDensity, nil
	case kind == "kmeans" || kind == "fuzzyart" || unitClusters(m) != nil:
		return Silhouette, nil
	case kind == "som":
		return QuantizationError, nil
	}
	return "", invalid.Errorf("a model of the kind %s is measured against labels or targets, and there are none", m.Kind())
}

func unitClusters(m nets.Predictor) []int32 {
	if clustered, can := m.(interface{ Clusters() []int32 }); can {
		return clustered.Clusters()
	}
	return nil
}

// groupsOf gives each row's cluster, category or unit.
func groupsOf(m nets.Predictor, p nets.Prediction) []int32 {
	groups, clusters := slices.Clone(p.Winners), unitClusters(m)
	for i := 0; clusters != nil && i < len(groups); i++ {
		groups[i] = clusters[groups[i]]
	}
	return groups
}

// judge scores predictions for the rows of one set of data.
type judge func(nets.Prediction) (float64, error)

var errNothingToJudge = invalid.Errorf("no row has a label or target to compare with")

func newJudge(ctx context.Context, device *nets.Device, m nets.Predictor, measure Measure, data nets.Data) judge {
	switch measure {
	case Accuracy:
		truths, labelled := labelset.Indices(m.Classes(), data.Labels), len(labelset.Labelled(data.Labels))
		return func(p nets.Prediction) (float64, error) {
			if labelled == 0 {
				return 0, errNothingToJudge
			}
			return float64(agreeing(p.Classes, truths, 0)) / float64(labelled), nil
		}
	case R2:
		return func(p nets.Prediction) (float64, error) { return meanR2(data.Targets, p.Values) }
	case Silhouette:
		return func(p nets.Prediction) (float64, error) {
			return meanSilhouette(ctx, device, m, data.Matrix, groupsOf(m, p))
		}
	}
	return func(p nets.Prediction) (mean float64, _ error) {
		for _, score := range p.Scores {
			mean += float64(score) / float64(len(p.Scores))
		}
		if measure == QuantizationError {
			mean = -mean
		}
		return mean, nil
	}
}

// agreeing counts the places where both have one value, of least or more.
func agreeing(a, b []int32, least int32) (count int) {
	for i, v := range a {
		if v == b[i] && v >= least {
			count++
		}
	}
	return count
}

// meanSilhouette gives a row with no winner a cluster of its own, and so a silhouette of 0.
func meanSilhouette(ctx context.Context, device *nets.Device, m nets.Predictor, x nets.Matrix, groups []int32) (float64, error) {
	rows := model.Patterns{Rows: x.Rows}.Pick(min(x.Rows, silhouette.MostRows), 1)
	sample, own := x.Select(rows), make([]int32, len(rows))
	fillGaps(&sample, m.Schema())
	for i, row := range rows {
		if own[i] = groups[row]; own[i] < 0 {
			own[i] = int32(-1 - i)
		}
	}
	own = ward.Renumber(own)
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

// meanR2 passes over a row that lacks any target. A target that never varies scores 1 if it is met, and otherwise 0.
func meanR2(targets, values [][]float64) (mean float64, _ error) {
	rows := model.Columns(targets).Complete()
	if rows == nil {
		return 0, errNothingToJudge
	}
	truths, answers := make([]float64, len(rows)), make([]float64, len(rows))
	for t := range targets {
		for i, row := range rows {
			truths[i], answers[i] = targets[t][row], values[t][row]
		}
		switch {
		case slices.Equal(truths, answers):
			mean++
		case slices.Min(truths) < slices.Max(truths):
			mean += stat.RSquaredFrom(answers, truths, nil)
		}
	}
	return mean / float64(len(targets)), nil
}
