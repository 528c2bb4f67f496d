// Package sampling trains a classifier on a few of many rows: a like number from each
// class, and then those that it gets wrong.
package sampling

import (
	"cmp"
	"context"
	"slices"

	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// Outcome is the best round's.
type Outcome struct {
	Model                    trained.Model
	Round, Rounds            int // its own, from 1, and their number
	Sampled, Labelled, Wrong int // rows
	overlap                  float64
}

type sampler struct {
	data    nets.Data
	classes []int32
	order   []int // the labelled rows, shuffled
	chosen  []bool
	count   int // of classes
}

// Learn starts with so many rows of each class. After each training it adds up to half as many of each class's hard
// rows, until none is wrong or the rounds stop helping. The best round has the highest mean intersection over union.
func Learn(ctx context.Context, device *nets.Device, data nets.Data, perClass int, seed uint64, train func(nets.Data) (trained.Model, error)) (best Outcome, _ error) {
	const mostRounds, patience = 8, 2
	names := labelset.Sort(data.Labels)
	data.Schema.Areas = data.Areas()
	s := sampler{data, labelset.Indices(names, data.Labels), labelset.Labelled(data.Labels), make([]bool, data.Rows), len(names)}
	seeded.Shuffle(s.order, seed, -2)
	s.add(s.order, perClass)
	for round := 1; ; round++ {
		sample := s.sample()
		m, err := train(sample)
		if err != nil {
			return best, err
		}
		now := Outcome{Model: m, Round: round, Sampled: sample.Rows, Labelled: len(s.order)}
		hard, err := s.evaluate(ctx, device, &now)
		if err != nil {
			return best, err
		}
		if round == 1 || now.overlap > best.overlap {
			best = now
		}
		best.Rounds = round
		if now.Wrong == 0 || round == mostRounds || round == best.Round+patience || s.add(hard, (perClass+1)/2) == 0 {
			return best, nil
		}
	}
}

// add chooses the first rows of each class that are not chosen yet.
func (s *sampler) add(rows []int, perClass int) (added int) {
	taken := make([]int, s.count)
	for _, row := range rows {
		if class := s.classes[row]; !s.chosen[row] && taken[class] < perClass {
			s.chosen[row], added = true, added+1
			taken[class]++
		}
	}
	return added
}

func (s *sampler) sample() nets.Data {
	sample := nets.Data{Matrix: nets.Matrix{Cols: s.data.Cols}, Schema: s.data.Schema, Scale: s.data.Scale}
	for _, row := range s.order {
		if s.chosen[row] {
			sample.Rows, sample.Values, sample.Labels = sample.Rows+1, append(sample.Values, s.data.Row(row)...), append(sample.Labels, s.data.Labels[row])
		}
	}
	return sample
}

// evaluate measures a model on all rows. It returns those that are wrong, in random order, and then the doubtful, least sure first.
func (s *sampler) evaluate(ctx context.Context, device *nets.Device, o *Outcome) (hard []int, _ error) {
	predictor, err := o.Model.NewPredictor(device, trained.Options{})
	if err != nil {
		return nil, err
	}
	defer predictor.Close()
	p, err := predictor.Predict(ctx, s.data.Matrix)
	if err != nil {
		return nil, err
	}
	var doubtful []int
	right, either, label := map[string]int{}, map[string]int{}, o.Model.Legend().Label
	for _, row := range s.order {
		truth, answer := s.data.Labels[row], label(int(p.Winners[row]))
		either[truth]++
		if answer != truth {
			either[answer]++
			hard = append(hard, row)
			continue
		}
		right[truth]++
		if p.Scores[row] < 0.99 {
			doubtful = append(doubtful, row)
		}
	}
	for _, class := range o.Model.Classes() {
		o.overlap += float64(right[class]) / float64(max(1, either[class]))
	}
	o.Wrong = len(hard)
	slices.SortStableFunc(doubtful, func(a, b int) int { return cmp.Compare(p.Scores[a], p.Scores[b]) })
	return append(hard, doubtful...), nil
}
