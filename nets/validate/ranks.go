package validate

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
)

// This file deals a tuning's trials out among ranks, and brings their outcomes together.

func (t *tuning) isOwn(trial int) bool { return trial%t.ranks.Size() == t.ranks.Rank() }

// sentOutcomes is one rank's part of the report.
type sentOutcomes struct {
	Measure metrics.Measure
	Means   []float64
	Scores  [][]float64
	Errors  map[int]*message.Message // by trial
}

// gather fills in the outcomes of the other ranks' trials.
func (t *tuning) gather() error {
	own := sentOutcomes{Measure: t.Measure, Errors: map[int]*message.Message{}}
	for i, o := range t.Outcomes {
		own.Means, own.Scores = append(own.Means, o.Mean), append(own.Scores, o.Scores)
		if o.Err != nil {
			own.Errors[i] = message.New("%w", o.Err)
		}
	}
	all, err := ranks.Gather(t.ranks, own)
	if err != nil {
		return err
	}
	for i := range t.Outcomes {
		sent := all[i%len(all)]
		t.Measure = cmp.Or(t.Measure, sent.Measure)
		if sent.Measure != t.Measure && sent.Measure != "" {
			return invalid.Errorf("some trials are measured by %s, and some by %s", t.Measure, sent.Measure)
		}
		if t.isOwn(i) {
			continue
		}
		t.Outcomes[i] = Outcome{Mean: sent.Means[i], Scores: sent.Scores[i]}
		if sent.Errors[i] != nil {
			t.Outcomes[i].Err = sent.Errors[i]
		}
	}
	if !slices.ContainsFunc(t.Outcomes, succeeded) {
		return t.Outcomes[0].Err
	}
	return nil
}
