// Package metrics measures how well a model's predictions fit data.
//
// An [Evaluation] takes predictions a batch at a time, in bounded memory, and gives all the
// [Measures] that suit the model. Evaluate in package models does that in one call. A [Measure] is one number to compare models by.
package metrics

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/message"
)

// Scoring says what a prediction's Scores are.
type Scoring int

// The kinds of score.
const (
	Match       Scoring = iota // from 0 to 1, and a row may have no winner
	Probability                // of the winning class
	Distance                   // from the winner, in scaled space
	LogDensity                 // of a model that has no winners to choose from
	NoScore                    // of a regression that is not a map
)

// Output says what a model's winners and scores are, which decides how it is measured. A model's Legend in package models has it.
type Output struct {
	Scoring Scoring
	// ByClass is set if a winner is the index of a class.
	ByClass bool
	// OnLattice is set if the winners are a map's units.
	OnLattice bool
	// Clustered is set if the rows fall into clusters or categories that were found without labels.
	Clustered bool
}

// Supervised reports whether the model gives only classes or values, and so needs labels or targets to be measured.
func (o Output) Supervised() bool { return o.ByClass || o.Scoring == NoScore }

// RanksClasses reports whether an evaluation of a model with a number of classes needs their probabilities.
func (o Output) RanksClasses(classes int) bool {
	return o.Scoring == Probability && classes > 1 && classes <= MostRankedClasses
}

// Evaluation adds up how well a model fits its input.
type Evaluation struct {
	model      nets.Predictor
	output     Output
	schema     nets.Schema
	confusion  *Confusion
	regression *regressionSums
	// These three are nil for a model that has no such measures. The second counts rows by label and cluster.
	probabilities *probabilitySums
	clusters      *Confusion
	sample        *clusterSample

	rows, unmatched, topographicErrors int
	scoreSum, squareSum                float64
}

// NewEvaluation prepares to measure a model.
func NewEvaluation(m nets.Predictor, output Output) *Evaluation {
	const scatterRows = 4000
	schema, classes := m.Schema(), m.Classes()
	e := &Evaluation{model: m, output: output, schema: schema, confusion: NewConfusion(classes), regression: newRegressionSums(schema.Targets, scatterRows)}
	if output.RanksClasses(len(classes)) {
		e.probabilities = newProbabilitySums(classes)
	}
	if output.Clustered {
		e.clusters, e.sample = NewConfusion(nil), newClusterSample(len(schema.Means))
	}
	return e
}

// Add takes some rows, with their labels or targets, and the model's prediction for them. Either all batches have labels, or none.
func (e *Evaluation) Add(data nets.Data, p nets.Prediction) error {
	labelled := len(e.confusion.classes) > 0 && data.Labels != nil
	if err := e.checkBatch(data, labelled); err != nil {
		return err
	}
	if labelled {
		e.confusion.Add(data.Labels, p.Classes)
	}
	if labelled && e.probabilities != nil && p.Probabilities.Rows == data.Rows {
		e.probabilities.add(data.Labels, p)
	}
	if e.output.Clustered {
		e.clusters.Add(data.Labels, GroupsOf(p))
		e.sample.add(data.Matrix, GroupsOf(p))
	}
	e.regression.add(data.Targets, p.Values)
	e.rows += data.Rows
	for i, winner := range p.Winners {
		score := float64(p.Scores[i])
		e.scoreSum += score
		e.squareSum += score * score
		if winner < 0 {
			e.unmatched++
		}
	}
	for _, isError := range p.TopographicErrors {
		if isError {
			e.topographicErrors++
		}
	}
	return nil
}

func (e *Evaluation) checkBatch(data nets.Data, labelled bool) error {
	label, labelFile := message.Name("Options.Label"), message.Name("Options.LabelFile")
	lacksLabels := data.Rows > 0 && !labelled && (e.output.ByClass || e.confusion.rows > 0)
	switch {
	case lacksLabels && e.schema.Label != "":
		return message.New("it has no label column %q: name another with %s or %s", e.schema.Label, label, labelFile)
	case lacksLabels:
		return message.New("it has no labels to compare with: name them with %s or %s", label, labelFile)
	case labelled && e.confusion.rows == 0 && e.rows > 0:
		return errors.New("it has labels, and the input before it has none")
	case len(data.Targets) > 0 && e.schema.Targets != nil && len(data.Targets) != len(e.schema.Targets):
		return invalid.Errorf("the data has %d targets, and the model %d", len(data.Targets), len(e.schema.Targets))
	case data.Rows > 0 && data.Targets == nil && (e.output.Scoring == NoScore || e.regression.rows > 0):
		return message.New("it has no values of %.40q to compare with: name their column with %s, or give %s or %s",
			e.schema.Targets[0], message.Name("Options.Targets"), labelFile, message.Name("Options.Masks"))
	}
	return nil
}

// Measures returns the outcome for the rows so far. The device is for the distances of a silhouette.
func (e *Evaluation) Measures(ctx context.Context, device *nets.Device) (Measures, error) {
	if e.rows == 0 {
		return Measures{}, errors.New("no data is left: every row is skipped or transparent")
	}
	m := Measures{Rows: e.rows, Fit: e.regression.fit(), Labelled: e.regression.rows}
	meanScore := ratio(e.scoreSum, e.rows-e.unmatched)
	switch scoring := e.output.Scoring; {
	case e.output.OnLattice:
		m.MapErrors = &MapErrors{meanScore, ratio(float64(e.topographicErrors), e.rows)}
	case scoring == Match:
		m.Resonance = &Resonance{e.unmatched, meanScore}
	case scoring == Probability:
		m.MeanConfidence = &meanScore
	case scoring == Distance:
		m.Inertia = new(e.squareSum)
	case scoring == LogDensity:
		m.MeanLogDensity = &meanScore
	}
	if e.confusion.rows > 0 {
		m.measureClasses(e.confusion.classes, e.confusion.pairs())
		m.fillConfusion()
	}
	if e.probabilities != nil {
		e.probabilities.measure(&m)
	}
	known := func(c Class) bool { return c.Rows > 0 && !slices.Contains(m.Unknown, c.Label) }
	if e.output.ByClass && len(m.Unknown) > 1 && !slices.ContainsFunc(m.Classes, known) { // an accuracy of 0 would say nothing about the model
		return Measures{}, fmt.Errorf("none of its labels, such as %.40q, is among the model's classes, such as %.40q; spell them as in training", m.Unknown[0], e.schema.Classes[0])
	}
	if !e.output.Clustered {
		return m, nil
	}
	if e.clusters.rows > 0 {
		m.AdjustedRand, m.Labelled = new(e.clusters.adjustedRand()), e.clusters.rows
	}
	silhouette, err := e.sample.silhouette(ctx, device, e.model)
	if errors.Is(err, ErrUndefined) {
		return m, nil
	}
	m.Silhouette = &silhouette
	return m, err
}

// ratio is 0 for a part of nothing.
func ratio(part float64, whole int) float64 { return part / float64(max(1, whole)) }
