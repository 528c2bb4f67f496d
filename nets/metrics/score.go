package metrics

import (
	"context"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Measure names one number by which to compare models. Higher is better, unless it [Measure.IsLoss].
type Measure string

// The measures. [Measures] describes those that it has.
const (
	Accuracy          Measure = "accuracy"
	BalancedAccuracy  Measure = "balanced_accuracy"
	F1                Measure = "f1"
	AUC               Measure = "auc"
	LogLoss           Measure = "log_loss"
	R2                Measure = "r2"
	RMSE              Measure = "rmse"
	MAE               Measure = "mae"
	Silhouette        Measure = "silhouette"
	AdjustedRand      Measure = "adjusted_rand"
	MeanLogDensity    Measure = "mean_log_density"
	QuantizationError Measure = "neg_quantization_error" // of a map without clusters, with a minus sign
	Agreement         Measure = "agreement"              // for importance alone: the share of rows that keep their cluster, category or unit
)

// Choices lists the measures that a user may ask for. The others are only the defaults of models that have none of these.
func Choices() []Measure {
	return []Measure{Accuracy, BalancedAccuracy, F1, AUC, LogLoss, R2, RMSE, MAE, Silhouette, AdjustedRand}
}

// Name is the measure as a user types it, with hyphens.
func (m Measure) Name() string { return strings.ReplaceAll(string(m), "_", "-") }

// ParseMeasure finds one of the [Choices], in any letter case and with hyphens or underscores.
func ParseMeasure(name string) (Measure, error) {
	var names []string
	for _, m := range Choices() {
		if strings.EqualFold(Measure(name).Name(), m.Name()) {
			return m, nil
		}
		names = append(names, m.Name())
	}
	return "", invalid.Errorf("%.40q is not a measure: want one of %s", name, strings.Join(names, ", "))
}

// Words spells the measure for a person.
func (m Measure) Words() string {
	return strings.NewReplacer("neg_", "minus ", "_", " ", "r2", "R²", "auc", "AUC", "f1", "F1", "rmse", "RMSE", "mae", "MAE", "rand", "Rand index").Replace(string(m))
}

// IsLoss reports whether lower is better.
func (m Measure) IsLoss() bool { return m == LogLoss || m == RMSE || m == MAE }

// Gain is how much better one score is than another. It is negative if that score is worse.
func (m Measure) Gain(score, other float64) float64 {
	if m.IsLoss() {
		return other - score
	}
	return score - other
}

// Subject is the part of a prediction that a measure judges.
type Subject int

// The subjects.
const (
	OfScores Subject = iota // each row's density or distance
	OfClasses
	OfProbabilities
	OfValues
	OfClusters
)

// Subject says what a model must give, to be measured so.
func (m Measure) Subject() Subject {
	return map[Measure]Subject{
		Accuracy: OfClasses, BalancedAccuracy: OfClasses, F1: OfClasses, AUC: OfProbabilities, LogLoss: OfProbabilities,
		R2: OfValues, RMSE: OfValues, MAE: OfValues, Silhouette: OfClusters, AdjustedRand: OfClusters, Agreement: OfClusters,
	}[m]
}

// AccuracyFor gives [BalancedAccuracy] if the commonest class has over three times the rows of the rarest, since a model can
// then be accurate and never find the rarest. Otherwise it gives [Accuracy].
func AccuracyFor(labels []string) Measure {
	classes := labelset.Sort(labels)
	rows := make([]int, len(classes))
	for _, class := range labelset.Indices(classes, labels) {
		if class >= 0 {
			rows[class]++
		}
	}
	if len(rows) > 1 && slices.Max(rows) > 3*slices.Min(rows) {
		return BalancedAccuracy
	}
	return Accuracy
}

// ErrUndefined means that some rows cannot have a measure, as one row can have no R², and one class no AUC.
var ErrUndefined = invalid.Errorf("the rows are too few, or too much alike in their labels or targets, to be measured")

// Scorer adds up one measure over predictions, which may come from several models. It is for one goroutine.
type Scorer struct {
	measure Measure
	classes []string
	// Only the sums that the measure needs are made.
	confusion     *Confusion
	probabilities *probabilitySums
	regression    *regressionSums
	sample        *clusterSample
	model         nets.Predictor // whose scaled space the sample is measured in
	scoreSum      float64
	rows          int
}

// NewScorer takes every class that any of the models has, and data that has the features and the targets of that to come.
func (m Measure) NewScorer(classes []string, like nets.Data) *Scorer {
	s := &Scorer{measure: m, classes: classes}
	switch subject := m.Subject(); {
	case m == Silhouette:
		s.sample = newClusterSample(like.Cols)
	case subject == OfClasses || subject == OfClusters:
		s.confusion = NewConfusion(classes)
	case subject == OfProbabilities:
		s.probabilities = newProbabilitySums(classes)
	case subject == OfValues:
		s.regression = newRegressionSums(make([]string, len(like.Targets)), 0)
	}
	return s
}

// Add takes a model's prediction for data's rows. The prediction must have the measure's [Subject].
func (s *Scorer) Add(m nets.Predictor, data nets.Data, p nets.Prediction) {
	switch subject := s.measure.Subject(); {
	case s.measure == Silhouette:
		s.model = m
		s.sample.add(data.Matrix, GroupsOf(p))
	case subject == OfClusters:
		s.confusion.Add(data.Labels, GroupsOf(p))
	case subject == OfClasses:
		s.confusion.Add(data.Labels, s.withAllClasses(m.Classes(), p).Classes)
	case subject == OfProbabilities:
		s.probabilities.add(data.Labels, s.withAllClasses(m.Classes(), p))
	case subject == OfValues:
		s.regression.add(data.Targets, p.Values)
	default:
		for _, score := range p.Scores {
			s.scoreSum, s.rows = s.scoreSum+float64(score), s.rows+1
		}
	}
}

// withAllClasses rewrites the prediction of a model that lacks some classes, as one of a fold may lack a very rare one.
func (s *Scorer) withAllClasses(own []string, p nets.Prediction) nets.Prediction {
	if slices.Equal(own, s.classes) {
		return p
	}
	places := labelset.Indices(s.classes, own)
	wide := nets.Prediction{Classes: make([]int32, len(p.Classes))}
	model.LookUp(wide.Classes, places, p.Classes)
	if s.measure.Subject() == OfProbabilities {
		wide.Probabilities = nets.Matrix{Rows: len(p.Classes), Cols: len(s.classes), Values: make([]float32, len(p.Classes)*len(s.classes))}
	}
	for row := range wide.Probabilities.Rows {
		for class, probability := range p.Probabilities.Row(row) {
			wide.Probabilities.Row(row)[places[class]] = probability
		}
	}
	return wide
}

// Score gives the measure of all the rows so far, or [ErrUndefined].
func (s *Scorer) Score(ctx context.Context, device *nets.Device) (float64, error) {
	var m Measures
	var score *float64
	switch {
	case s.sample != nil:
		return s.sample.silhouette(ctx, device, s.model)
	case s.measure == AdjustedRand && s.confusion.rows > 0:
		score = new(s.confusion.adjustedRand())
	case s.confusion != nil && s.confusion.rows > 0:
		m.measureClasses(s.classes, s.confusion.pairs())
		score = map[Measure]*float64{Accuracy: m.Accuracy, BalancedAccuracy: m.BalancedAccuracy, F1: m.F1}[s.measure]
	case s.probabilities != nil:
		s.probabilities.measure(&m)
		score = map[Measure]*float64{AUC: m.AUC, LogLoss: m.LogLoss}[s.measure]
	case s.regression != nil && (s.regression.rows > 1 || s.regression.rows == 1 && s.measure != R2):
		fit := s.regression.fit()
		score = new(map[Measure]float64{R2: fit.R2, RMSE: fit.RMSE, MAE: fit.MAE}[s.measure])
	case s.rows > 0 && s.measure == QuantizationError:
		score = new(-ratio(s.scoreSum, s.rows))
	case s.rows > 0:
		score = new(ratio(s.scoreSum, s.rows))
	}
	if score == nil {
		return 0, ErrUndefined
	}
	return *score, nil
}
