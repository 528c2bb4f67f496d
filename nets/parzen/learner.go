package parzen

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Learner answers and keeps rows as they come. Sigma and any threshold stay as they were.
// It is safe for concurrent use, and calls take turns.
type Learner struct {
	learning  model.StoredLearning[Model, *Classifier]
	config    Config
	threshold float64
}

// NewLearner starts from nothing. Ranges has rows that span each feature's range, such as its least and its greatest
// value. They set the scaling and the schema, as [Train]'s data does, and are not learned. Config needs a Sigma, and no Contamination.
func NewLearner(ctx context.Context, device *nets.Device, ranges nets.Data, config Config) (*Learner, error) {
	if config.Sigma == 0 || config.Contamination != 0 {
		return nil, invalid.Errorf("a learner that starts from nothing has no rows to choose sigma or a threshold by: give a sigma, and no contamination")
	}
	empty, err := model.BeginStored(ctx, device, ranges, config, kind, &config.Scale)
	if err != nil {
		return nil, err
	}
	config.Progress = nil
	return (&Model{stored: empty, config: config}).NewLearner(device)
}

// NewLearner starts from the model, which stays as it is.
func (m *Model) NewLearner(device *nets.Device) (*Learner, error) {
	if m.rowWeights != nil {
		return nil, errWeighted
	}
	l := &Learner{config: m.config, threshold: m.threshold}
	if err := l.learning.Open(device, m.stored, func(s model.Stored) (*Classifier, error) { return l.modelOf(s).NewClassifier(device) }); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Learner) modelOf(s model.Stored) *Model {
	return &Model{stored: s, config: l.config, threshold: l.threshold}
}

// Learn answers each row from those before it, and then keeps it. A row without the label or targets that the others have is only answered.
func (l *Learner) Learn(ctx context.Context, data nets.Data) (nets.Learned, error) {
	return l.learning.Learn(ctx, data, l.answer)
}

// partial is the answer from some of the rows, with the logarithm of their sum. A change in a constant
// counts only in noticedLogSum, so that it cannot tip the balance between two parts.
type partial struct {
	Result
	classes               []string
	logSum, noticedLogSum float64
	// own says that the query equals one of the rows, and othersLogSum then lacks that row's window. Both are only for anomalies.
	own          bool
	othersLogSum float64
}

func (c *Classifier) answerPart(ctx context.Context, x nets.Matrix) (p partial, _ error) {
	own := make([]bool, 1)
	if err := c.classify(ctx, x, answers{&p.Result, own}, false); err != nil {
		return p, err
	}
	noticed := p.Result
	if c.common.Scaling.Constants != nil {
		noticed = Result{}
		if err := c.classify(ctx, x, answers{&noticed, own}, true); err != nil {
			return p, err
		}
	}
	logRows := math.Log(float64(c.rows))
	p.classes, p.logSum, p.noticedLogSum = c.common.Classes, p.LogDensities[0]+logRows, noticed.LogDensities[0]+logRows
	if own[0] {
		p.own, p.othersLogSum = true, noticed.LeaveOneOutLogDensities[0]+math.Log(float64(c.rows-1))
	}
	return p, nil
}

// answer weighs the answers of the older rows and of the recent ones by their sums.
func (l *Learner) answer(ctx context.Context, x nets.Matrix, row int, to *nets.Learned) error {
	var parts []partial
	rows := 0
	if err := l.learning.EachPart(func(c *Classifier, _ int) error {
		part, err := c.answerPart(ctx, x)
		parts, rows = append(parts, part), rows+c.rows
		return err
	}); err != nil {
		return err
	}
	to.Winners, to.LogDensities = nil, append(to.LogDensities, math.Inf(-1))
	if parts != nil {
		l.merge(parts, rows, row, to)
	}
	if l.config.Contamination > 0 {
		density, own := leaveOwnOutOf(parts, rows)
		to.LeaveOneOutLogDensities, to.Anomalies = append(to.LeaveOneOutLogDensities, density), append(to.Anomalies, isAnomaly(density, l.threshold, own))
	}
	return nil
}

// leaveOwnOutOf gives the log density of all the parts, less one window if some part has a row that equals the query.
func leaveOwnOutOf(parts []partial, rows int) (logDensity float64, own bool) {
	var logSums []float64
	for _, p := range parts {
		if p.own && !own {
			logSums, rows, own = append(logSums, p.othersLogSum), rows-1, true
		} else {
			logSums = append(logSums, p.noticedLogSum)
		}
	}
	return floats.LogSumExp(logSums) - math.Log(float64(rows)), own
}

func (l *Learner) merge(parts []partial, rows, row int, to *nets.Learned) {
	classes, largest, total := l.learning.Classes(), math.Inf(-1), 0.0
	var noticed []float64
	for _, p := range parts {
		largest, noticed = max(largest, p.logSum), append(noticed, p.noticedLogSum)
	}
	sums := make([]float64, max(len(classes), len(to.Values))) // by class, or by target
	for _, p := range parts {
		weight := math.Exp(p.logSum - largest)
		total += weight
		for i, class := range labelset.Indices(classes, p.classes) {
			sums[class] += weight * float64(p.Probabilities.Values[i])
		}
		for t, values := range p.Values {
			sums[t] += weight * values[0]
		}
	}
	to.LogDensities[row] = floats.LogSumExp(noticed) - math.Log(float64(rows))
	to.Scores[row] = float32(to.LogDensities[row])
	if len(classes) > 0 {
		probabilityOf := func(class int32) float32 { return float32(sums[class] / total) }
		answer := model.ThresholdOf(l.learning.Stored().Schema, classes).Choose(int32(floats.MaxIdx(sums)), probabilityOf)
		to.Labels[row], to.Scores[row] = classes[answer], probabilityOf(answer)
	}
	for t := range to.Values {
		to.Values[t][row] = sums[t] / total
	}
}

// Model returns a model of all rows so far, which shares their memory.
func (l *Learner) Model(context.Context) (*Model, error) {
	return l.learning.Model(func() (*Model, error) {
		if s := l.learning.Stored(); s.Patterns.Rows > 0 {
			return l.modelOf(s), nil
		}
		return nil, model.ErrNothingLearned
	})
}

// Close frees what the learner holds on its device. Its models stay usable.
func (l *Learner) Close() error { return l.learning.Close() }
