// Package sampling trains a classifier on a class-balanced sample, and adds the rows that it
// gets wrong in further rounds (hard-example mining).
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

// Outcome describes the best round.
type Outcome struct {
	Model                    trained.Model
	Round, Rounds            int // the best round, from 1, and the number run
	Sampled, Labelled, Wrong int // rows
	iouSum                   float64
}

type sampler struct {
	data    nets.Data
	classes []int32
	order   []int // the labelled rows, shuffled
	chosen  []bool
	count   int // of classes
}

// Learn starts with perClass rows of each class. After each training it adds up to half as many of each class's hard
// rows, until none is wrong or the rounds stop helping. The best round has the highest mean intersection over union.
func Learn(ctx context.Context, device *nets.Device, data nets.Data, perClass int, seed uint64, train func(nets.Data) (trained.Model, error)) (best Outcome, _ error) {
	const maxRounds, patience = 8, 2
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
		current := Outcome{Model: m, Round: round, Sampled: sample.Rows, Labelled: len(s.order)}
		hard, err := s.evaluate(ctx, device, &current)
		if err != nil {
			return best, err
		}
		if round == 1 || current.iouSum > best.iouSum {
			best = current
		}
		best.Rounds = round
		if current.Wrong == 0 || round == maxRounds || round == best.Round+patience || s.add(hard, (perClass+1)/2) == 0 {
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
	return s.data.Subset(slices.DeleteFunc(slices.Clone(s.order), func(row int) bool { return !s.chosen[row] }))
}

// evaluate measures a model on all rows. It returns those that are wrong, in random order, and then the uncertain ones by rising confidence.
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
	var uncertain []int
	intersection, union, label := map[string]int{}, map[string]int{}, o.Model.Legend().Label
	truths := labelset.Respell(o.Model.Classes(), s.data.Labels)
	for _, row := range s.order {
		truth, answer := truths[row], label(int(p.Winners[row]))
		union[truth]++
		if answer != truth {
			union[answer]++
			hard = append(hard, row)
			continue
		}
		intersection[truth]++
		if p.Scores[row] < 0.99 {
			uncertain = append(uncertain, row)
		}
	}
	for _, class := range o.Model.Classes() {
		o.iouSum += float64(intersection[class]) / float64(max(1, union[class]))
	}
	o.Wrong = len(hard)
	slices.SortStableFunc(uncertain, func(a, b int) int { return cmp.Compare(p.Scores[a], p.Scores[b]) })
	return append(hard, uncertain...), nil
}
