package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/internal/scaling"
)

type recordedClassifier struct {
	Classes                                                                       []string
	Labels                                                                        string
	Votes                                                                         []float32
	Voters                                                                        float32
	Accuracy, BalancedAccuracy, MajorityShare, F1, AUC, AveragePrecision, LogLoss float64
	ROC                                                                           []float64
}

var sklearn = nettest.Recorded[struct {
	Classifiers []recordedClassifier
	Clusters    struct {
		Rows                                         []float32
		Clusters                                     []int32
		Labels                                       string
		Silhouette, SilhouetteWithGaps, AdjustedRand float64
	}
}]("sklearn-measures.json")

// described is a model that has only what measuring reads.
type described struct {
	nets.Predictor
	schema nets.Schema
}

func (d described) Schema() nets.Schema    { return d.schema }
func (d described) Classes() []string      { return d.schema.Classes }
func (d described) Scaling() *nets.Scaling { return scaling.Identity(len(d.schema.Means)) }

// measure gives the rows in two batches.
func (c recordedClassifier) measure(t *testing.T) Measures {
	evaluation, labels := NewEvaluation(described{schema: nets.Schema{Classes: c.Classes}}, Output{Scoring: Probability, ByClass: true}), strings.Split(c.Labels, "")
	for _, part := range [][2]int{{0, 7}, {7, len(labels)}} {
		var p nets.Prediction
		rows := part[1] - part[0]
		(&model.Shape{Classes: true, Scores: true, Probabilities: len(c.Classes)}).Resize(&p, rows)
		for i := range p.Probabilities.Values {
			p.Probabilities.Values[i] = c.Votes[part[0]*len(c.Classes)+i] / c.Voters
		}
		model.Decide(&p, 0, rows)
		expect.Must(0, evaluation.Add(nets.Data{Matrix: nets.Matrix{Rows: rows}, Labels: labels[part[0]:part[1]]}, p))
	}
	return expect.Must(evaluation.Measures(t.Context(), nil))
}

func coordinates(points []Point) (all []float64) {
	for _, point := range points {
		all = append(all, point.X, point.Y)
	}
	return all
}

func TestAClassifiersMeasuresEqualScikitLearns(t *testing.T) {
	for _, c := range sklearn.Classifiers {
		m := c.measure(t)
		expect.Within(t, 1e-6, []float64{*m.Accuracy, *m.BalancedAccuracy, *m.MajorityShare, *m.F1, *m.AUC, *m.LogLoss},
			c.Accuracy, c.BalancedAccuracy, c.MajorityShare, c.F1, c.AUC, c.LogLoss)
		if len(c.Classes) > 2 {
			expect.Equal(t, []any{m.AveragePrecision == nil, m.Rarer, len(m.Curves.ROC)}, []any{true, "", 4})
			continue
		}
		expect.Equal(t, m.Rarer, "a")
		expect.Within(t, 1e-6, []float64{*m.AveragePrecision}, c.AveragePrecision)
		expect.Within(t, 1e-6, coordinates(m.Curves.ROC[0].Points), c.ROC...)
	}
}

func TestOneClassHasALossAndNoAUC(t *testing.T) {
	m := recordedClassifier{Classes: []string{"a", "b"}, Labels: "aaaaaaaa", Votes: slices.Repeat([]float32{1, 3}, 8), Voters: 4}.measure(t)
	expect.Equal(t, m.AUC == nil && m.Curves == nil, true)
	expect.Within(t, 1e-9, []float64{*m.LogLoss}, math.Log(4))
}

func TestCalibrationComparesRunsOfRowsWithTheirProbabilities(t *testing.T) {
	m := recordedClassifier{
		Classes: []string{"a", "b"}, Labels: strings.Repeat("aaaaaaaaab", 2) + strings.Repeat("abbba", 4), Voters: 4,
		Votes: slices.Concat(slices.Repeat([]float32{3, 1}, 20), slices.Repeat([]float32{1, 3}, 20)),
	}.measure(t)
	expect.Within(t, 1e-9, coordinates(m.Curves.Calibration), 0.25, 0.1, 0.75, 0.6)
}

func TestBinsKeepTheAreasOfManyRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, spread := range []float64{0.1, 1, 12} { // from probabilities near a half to those that round to 1
		exact, binned := newRanking(3), newRanking(3)
		binned.mostKeys = 100
		for range 100_000 {
			z := random.NormFloat64()
			probability, positive := float32(1/(1+math.Exp(-spread*z))), z+random.NormFloat64() > 1.5
			exact.add(probability, positive)
			binned.add(probability, positive)
		}
		auc, precision := exact.levels().areas()
		binnedAUC, binnedPrecision := binned.levels().areas()
		expect.Equal(t, binned.keys == nil && exact.bins == nil, true)
		expect.Within(t, 1e-4, []float64{binnedAUC}, auc)
		expect.Within(t, 2e-3, []float64{binnedPrecision}, precision)
		expect.Within(t, 1e-2, coordinates(binned.levels().calibration()), coordinates(exact.levels().calibration())...)
	}
}

func TestMeasuresOfClustersEqualScikitLearns(t *testing.T) {
	c := sklearn.Clusters
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		evaluation := NewEvaluation(described{schema: nets.Schema{Means: make([]float32, 3)}}, Output{Scoring: Distance, Clustered: true})
		data := nettest.Labelled(c.Labels, nettest.Table(3, c.Rows...))
		for _, part := range [][2]int{{0, 20}, {20, data.Rows}} {
			expect.Must(0, evaluation.Add(data.Slice(part[0], part[1]), nets.Prediction{Clusters: c.Clusters[part[0]:part[1]]}))
		}
		m := expect.Must(evaluation.Measures(t.Context(), device))
		expect.Within(t, 1e-6, []float64{*m.Silhouette, *m.AdjustedRand}, c.Silhouette, c.AdjustedRand)

		data.Values, data.Gaps = slices.Clone(data.Values), true
		for i := 0; i < len(data.Values); i += 7 {
			data.Values[i] = float32(math.NaN())
		}
		scorer := Silhouette.NewScorer(nil, data)
		scorer.Add(evaluation.model, data, nets.Prediction{Clusters: c.Clusters})
		expect.Within(t, 1e-6, []float64{expect.Must(scorer.Score(t.Context(), device))}, c.SilhouetteWithGaps)
	})
}

// Within a cluster, rows are 0 or 1 apart, at a million from the mean, where float32 products have lost those digits.
func TestTheSilhouetteOfTightClustersFarApart(t *testing.T) {
	data, scorer := nettest.Table(1, 0, 0, 4, 4, 3, 3, 2e6, 2e6), Silhouette.NewScorer(nil, nettest.Table(1))
	scorer.Add(described{schema: nets.Schema{Means: make([]float32, 1)}}, data, nets.Prediction{Clusters: []int32{0, 0, 1, 1, 1, 1, -1, -1}})
	want := (1 + 1 + 2*(1-2.0/3/4) + 2*(1-2.0/3/3)) / 8
	expect.Within(t, 1e-9, []float64{expect.Must(scorer.Score(t.Context(), nettest.Open(t, "cpu")))}, want)
}

func TestATestsRecordGivesItsMeasuresBack(t *testing.T) {
	for _, c := range sklearn.Classifiers {
		test := &Test{Measures: c.measure(t), TrainingRows: 20, Chosen: "at random"}
		record := expect.Must(test.Record())
		expect.Equal(t, TestOf(described{schema: nets.Schema{Classes: c.Classes, Test: record}}), test)
		expect.Equal(t, TestOf(described{schema: nets.Schema{Classes: c.Classes, Test: strings.Replace(record, `"auc"`, `"other"`, 1)}}), nil)
	}
	expect.Equal(t, TestOf(described{}), nil)
}

func TestMeasuresAreNamedAsUsersTypeThem(t *testing.T) {
	expect.Equal(t, []Measure{expect.Must(ParseMeasure("Log-Loss")), expect.Must(ParseMeasure("adjusted_rand"))}, []Measure{LogLoss, AdjustedRand})
	_, err := ParseMeasure("agreement")
	expect.Refused(t, err, "want one of accuracy, balanced-accuracy, f1, auc, log-loss, r2, rmse, mae, silhouette, adjusted-rand")
	expect.Equal(t, []Measure{AccuracyFor(strings.Split("aaab", "")), AccuracyFor(strings.Split("aaaab", ""))}, []Measure{Accuracy, BalancedAccuracy})
}
