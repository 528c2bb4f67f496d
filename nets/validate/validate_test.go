package validate_test

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/validate"
)

var sklearn = nettest.Recorded[struct {
	K                                         []int
	Accuracy, R2                              [][]float64
	LogDensity, OrderedR2, Importance, Spread []float64
	Pooled                                    map[metrics.Measure][]float64
	Baseline                                  float64
}]("sklearn-sites.json")

// sites has level as its label, y as its target, or neither.
func sites(t *testing.T, column string, missing dataset.Missing) nets.Data {
	ignored := slices.DeleteFunc([]string{"level", "y"}, func(name string) bool { return name == column })
	data, _, err := dataset.Load(t.Context(), []string{"../../testdata/sites.csv"}, dataset.Options{Label: column, Ignore: ignored, Group: "site", Missing: missing, Allow: []string{"measurement-as-label"}})
	if expect.Must(0, err); column == "y" {
		data.Targets = make([][]float64, 1)
		for _, label := range data.Labels {
			data.Targets[0] = append(data.Targets[0], expect.Must(strconv.ParseFloat(label, 64)))
		}
		data.Labels, data.Schema.Label, data.Schema.Layout = nil, "", ""
	}
	return data
}

func nearest(ks ...int) (trials []validate.Trial) {
	for _, k := range ks {
		trials = append(trials, func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
			m, _, err := knn.Train(ctx, device, data, knn.Config{K: k})
			return m, err
		})
	}
	return trials
}

func TestScoresEqualScikitLearnsPipelines(t *testing.T) {
	density := func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
		return nettest.Trained(parzen.Train(ctx, device, data, parzen.Config{Sigma: 0.8})), nil
	}
	halves := func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
		config := kmeans.DefaultConfig()
		config.Clusters, config.InitWeights = 2, nettest.Table(data.Cols, make([]float32, 2*data.Cols)...).Matrix
		config.InitWeights.Row(0)[data.Cols-2], config.InitWeights.Row(1)[data.Cols-2] = -1, 1
		return nettest.Trained(kmeans.Train(ctx, device, data, config)), nil
	}
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for measure, c := range map[metrics.Measure]struct {
			column    string
			trials    []validate.Trial
			isDefault bool
			byFold    [][]float64
		}{
			metrics.Accuracy:         {"level", nearest(sklearn.K...), true, sklearn.Accuracy},
			metrics.BalancedAccuracy: {"level", nearest(sklearn.K...), false, nil},
			metrics.F1:               {"level", nearest(sklearn.K...), false, nil},
			metrics.AUC:              {"level", nearest(sklearn.K...), false, nil},
			metrics.LogLoss:          {"level", nearest(sklearn.K...), false, nil},
			metrics.R2:               {"y", nearest(sklearn.K...), true, sklearn.R2},
			metrics.RMSE:             {"y", nearest(sklearn.K...), false, nil},
			metrics.MAE:              {"y", nearest(sklearn.K...), false, nil},
			metrics.MeanLogDensity:   {"", []validate.Trial{density}, true, [][]float64{sklearn.LogDensity}},
			metrics.Silhouette:       {"", []validate.Trial{halves}, true, nil},
			metrics.AdjustedRand:     {"level", []validate.Trial{halves}, true, nil},
		} {
			config, means := validate.Config{Folds: 3, FillGaps: true}, sklearn.Pooled[measure]
			if !c.isDefault {
				config.Measure = measure
			}
			m, report, err := validate.Tune(t.Context(), device, sites(t, c.column, dataset.Keep), c.trials, config)
			expect.Equal(t, expect.Must(report.Measure, err), measure)
			for i, outcome := range report.Outcomes {
				expect.Within(t, 1e-4, []float64{outcome.Mean}, means[i])
			}
			for i, want := range c.byFold {
				expect.Within(t, 1e-4, report.Outcomes[i].Scores, want...)
			}
			best := slices.Index(means, map[bool]float64{false: slices.Max(means), true: slices.Min(means)}[measure.IsLoss()])
			filled := sites(t, c.column, dataset.Mean)
			filled.Schema.Missing = "mean"
			expect.Equal(t, nettest.Saved(m), nettest.Saved(expect.Must(c.trials[best](t.Context(), device, filled))))
		}
	})
}

func TestOrderedFoldsEqualScikitLearnsTimeSeriesSplit(t *testing.T) {
	data := sites(t, "y", dataset.Keep)
	data.Groups, data.Split = nil, nets.OrderedSplit
	_, report, err := validate.Tune(t.Context(), nettest.Open(t, "cpu"), data, nearest(sklearn.K...), validate.Config{Folds: 3, FillGaps: true})
	for i, outcome := range expect.Must(report, err).Outcomes {
		expect.Within(t, 1e-4, []float64{outcome.Mean}, sklearn.OrderedR2[i])
	}
}

func TestEachFoldHasItsShareOfEachClass(t *testing.T) {
	data := nettest.Labelled(strings.Repeat("aaaab", 4), nettest.Table(1, make([]float32, 20)...))
	for i := range data.Values {
		data.Values[i] = float32(i)
	}
	trainings := make([]int, data.Rows) // of each row
	_, _, err := validate.Tune(t.Context(), nettest.Open(t, "cpu"), data, []validate.Trial{func(ctx context.Context, device *nets.Device, part nets.Data) (nets.Predictor, error) {
		expect.Equal(t, 5*strings.Count(strings.Join(part.Labels, ""), "b"), part.Rows)
		for _, v := range part.Values {
			trainings[int(v)]++
		}
		return nearest(1)[0](ctx, device, part)
	}}, validate.Config{Folds: 4, Seed: 3})
	expect.Equal(t, expect.Must(trainings, err), slices.Repeat([]int{3 + 1}, 20))
}

// counting counts the searches that are set up.
type counting struct {
	kernel.Backend
	indexes int
}

func (c *counting) NewIndex(rows kernel.Rows, metric kernel.Metric) (kernel.Index, error) {
	c.indexes++
	return c.Backend.NewIndex(rows, metric)
}

func TestOneSearchServesEveryK(t *testing.T) {
	backend := &counting{Backend: expect.Must(model.Backend(nettest.Open(t, "cpu")))}
	_, _, err := validate.Tune(t.Context(), (*nets.Device)(kernel.NewHandle(backend)), sites(t, "level", dataset.Mean), nearest(1, 9, 3, 20), validate.DefaultConfig())
	expect.Equal(t, expect.Must(backend.indexes, err), 5)
}

func TestAFailedTrialIsPassedOver(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), sites(t, "level", dataset.Mean)
	failing := func(context.Context, *nets.Device, nets.Data) (nets.Predictor, error) { return nil, io.ErrNoProgress }
	_, report, err := validate.Tune(t.Context(), device, data, append(nearest(1000, 3), failing), validate.DefaultConfig())
	expect.Equal(t, expect.Must(report.Best, err), 1)
	expect.Refused(t, report.Outcomes[2].Err, "fold 1: "+io.ErrNoProgress.Error())
	expect.Refused(t, nettest.Failed(validate.Tune(t.Context(), device, data, nearest(1000), validate.DefaultConfig())), "k is 1000")
	expect.Refused(t, nettest.Failed(validate.Tune(t.Context(), device, data, nearest(1), validate.Config{Folds: 7})), "7 folds need as many groups, and there are 6")
}

func TestImportanceEqualsScikitLearns(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), sites(t, "y", dataset.Mean)
	all := expect.Must(validate.PermutationImportance(t.Context(), device, expect.Must(nearest(5)[0](t.Context(), device, data)), data, 600, nil))
	expect.Within(t, 1e-5, []float64{all.Baseline}, sklearn.Baseline)
	for i, name := range []string{"a", "soil", "b", "noise"} { // other shuffles, so within three standard errors of a difference
		expect.Equal(t, all.Columns[i].Column, name)
		expect.Within(t, sklearn.Spread[i]/6, []float64{all.Columns[i].Mean, all.Columns[i].Spread}, sklearn.Importance[i], sklearn.Spread[i])
	}
}

// Each patch has ten like pixels, and the patches' values say nothing of their classes: the nearest other patch is of the other class.
func TestPixelsAreJudgedOnOtherAreas(t *testing.T) {
	data := nets.Data{Matrix: nets.Matrix{Rows: 100, Cols: 1}}
	for pixel := range data.Rows {
		patch := pixel / 10
		data.Values, data.Labels = append(data.Values, float32([]int{0, 21, 10, 31, 20, 41, 30, 1, 40, 11}[patch])), append(data.Labels, strconv.Itoa(patch%2))
	}
	for pattern, want := range map[nets.Pattern]float64{nets.TableRow: 1, nets.Pixel: 0, nets.Window: 0} {
		data.Schema.Pattern = pattern
		asRows := func(ctx context.Context, device *nets.Device, part nets.Data) (nets.Predictor, error) {
			part.Schema = nets.Schema{}
			return nearest(1)[0](ctx, device, part)
		}
		_, report, err := validate.Tune(t.Context(), nettest.Open(t, "cpu"), data, []validate.Trial{asRows}, validate.DefaultConfig())
		expect.Within(t, 1e-9, []float64{expect.Must(report, err).Outcomes[0].Mean}, want)
	}
}

func TestTheBestModelRemembersItsMeansAndItsRows(t *testing.T) {
	data, config := sites(t, "level", dataset.Keep).Slice(3, 60), validate.DefaultConfig()
	data.Groups, data.Schema.Missing, config.FillGaps = nil, "keep", true
	m, _, err := validate.Tune(t.Context(), nettest.Open(t, "cpu"), data, nearest(1), config)
	expect.Equal(t, expect.Must(m, err).Schema().Missing, "mean")
	expect.Equal(t, m.(*knn.Model).RowNumber(0), 3)
}

func TestAWideMLPsImportanceIsThatOfWholeRows(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		const rows, features = 300, 24
		data, random := nets.Data{Matrix: nets.Matrix{Rows: rows, Cols: features}, Targets: [][]float64{nil}}, seeded.Uniform(1, 0)
		for range rows * features {
			data.Values = append(data.Values, float32(5+random()))
		}
		for i := range rows {
			data.Row(i)[7] = 2
			data.Targets[0] = append(data.Targets[0], float64(data.Row(i)[3]-2*data.Row(i)[20]))
		}
		config := mlp.DefaultConfig()
		config.Hidden, config.Epochs, config.Rate, config.Restarts, config.Keep = []int{5, 4}, 30, 0.03, 2, 2
		m, _, err := mlp.Train(t.Context(), device, data, config)
		expect.Equal(t, expect.Must(expect.Must(m, err).NewShuffler(t.Context(), device, data.Matrix)) != nil, true)
		all := expect.Must(validate.PermutationImportance(t.Context(), device, m, data, 1, nil))
		x := data.Select(seeded.Sequence(rows))
		for _, column := range []int{3, 20, 23} {
			order := seeded.Sequence(rows)
			seeded.Shuffle(order, 1, 0)
			copy(x.Values, data.Values)
			for i, from := range order {
				x.Row(i)[column] = data.Row(from)[column]
			}
			scorer := metrics.R2.NewScorer(nil, data)
			scorer.Add(m, data, expect.Must(m.Predict(t.Context(), device, x)))
			expect.Within(t, 1e-5, []float64{all.Columns[column].Mean}, all.Baseline-expect.Must(scorer.Score(t.Context(), device)))
		}
		expect.Equal(t, []any{all.Columns[7].Mean, all.Columns[20].Mean > 0.5}, []any{0.0, true})
	})
}
