package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
)

// This file trains a classifier on a sample with as many rows of each class, and adds the rows that it gets wrong in
// further rounds. That is known as hard-example mining.

// The default samples under a mask: rows of each class, and pixels in all for a regression.
const maskSample, targetSample = 1000, 20_000

const allRows = -1

func (t *Trainer) sampleSetting() Setting {
	help := "learn from up to `N` random pixels or events, or from all (default all of a picture, 524288 of a scene, and up to a million of FCS files)"
	if t.kind.Labels != NameClusters {
		help = fmt.Sprintf("learn from `N` rows of each class and the hard ones, or from all (default all; %d with a mask); "+
			"for a regression, from N random pixels (default %d)", maskSample, targetSample)
	}
	return textSetting("sample", &t.rowsPerClass, parseCount("all", allRows), "", "all", help)
}

// planSampling decides whether the setting "sample" counts the rows of each class, or the pixels to read.
func (t *Trainer) planSampling() error {
	const usualPixelsPerClass = 1 << 15 // the default sample of a scene has that many, even for many classes
	o, asked := t.options, t.rowsPerClass
	samplesEvents := o.Cytometry && t.kind.Labels == NameClusters // which ranks can share, since each file's part is known from the start
	switch {
	case (o.Streamed || o.Shared && !samplesEvents) && asked > 0:
		return model.Refuse("%s and %s train on every row: leave out %s", message.Name("Options.Memory"), message.Name("Options.Ranks"), message.Name("sample"))
	case asked != 0 || !o.Masked || o.Streamed || o.Shared || t.kind.Labels == NameClusters:
	case o.Regression:
		asked = targetSample
	default:
		asked = maskSample
	}
	t.rowsPerClass = max(0, asked)
	if asked > 0 && (t.kind.Labels == NameClusters || o.Regression || o.Unlabelled) {
		t.MostPixels, t.rowsPerClass = asked, 0
	} else if asked == allRows || asked > usualPixelsPerClass {
		t.MostPixels = allRows
	}
	if t.rowsPerClass > 0 && o.Checkpoint != nil {
		return model.Refuse("%s needs %s: sampling trains in several short runs", message.Name("TrainOptions.Checkpoint"), message.Set("sample", "all"))
	}
	// The sample follows the given seed or the kind's default, and not that of a resumed model.
	schedule, _ := t.kind.newTraining(nil).shared()
	if t.isGiven("seed") {
		schedule, _ = t.training.shared()
	}
	t.sampleSeed = schedule.Seed
	return nil
}

// round is the outcome of training on one sample.
type round struct {
	model                  nets.Predictor
	notes                  Notes
	number, sampled, wrong int
	iouSum                 float64 // over the classes
}

type sampler struct {
	data    nets.Data
	classes []int32 // of each row
	count   int     // of classes
	order   []int   // the labelled rows, shuffled
	chosen  []bool
}

// trainOnSamples starts with rowsPerClass rows of each class. After each training it adds up to half as many of each class's hard rows,
// until none is wrong or the rounds stop helping. It returns the round with the highest mean intersection over union, and that round's notes.
func (t *Trainer) trainOnSamples(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, Notes, error) {
	const mostRounds, patience = 8, 2
	if err := model.CheckData(data, 0); err != nil {
		return nil, nil, err
	}
	names := labelset.Sort(data.Labels)
	data.Schema.Areas = data.Areas()
	model.FixPositive(&data)
	s := sampler{data, labelset.Indices(names, data.Labels), len(names), labelset.Labelled(data.Labels), make([]bool, data.Rows)}
	seeded.Shuffle(s.order, t.sampleSeed, -2)
	s.add(s.order, t.rowsPerClass)
	var best round
	for number := 1; ; number++ {
		sample := s.sample()
		current := round{number: number, sampled: sample.Rows}
		var err error
		current.model, err = t.training.train(ctx, t, device, sample, &current.notes)
		if err != nil {
			return nil, nil, err
		}
		hard, err := s.evaluate(ctx, device, &current)
		if err != nil {
			return nil, nil, err
		}
		if number == 1 || current.iouSum > best.iouSum {
			best = current
		}
		if current.wrong == 0 || number == mostRounds || number == best.number+patience || s.add(hard, (t.rowsPerClass+1)/2) == 0 {
			best.notes.say("learned from a sample of %d, chosen in %s; %d of all %d labelled patterns are classified wrongly",
				best.sampled, plural.Count(number, "round", "rounds"), best.wrong, len(s.order))
			return best.model, best.notes, nil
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

// evaluate measures a round's model on all rows. It returns those that are wrong, in random order, and then the uncertain ones by rising confidence.
func (s *sampler) evaluate(ctx context.Context, device *nets.Device, r *round) (hard []int, _ error) {
	const certain = 0.99
	classifier, err := NewBulkClassifier(device, r.model, Extras{})
	if err != nil {
		return nil, err
	}
	defer classifier.Close()
	p, err := classifier.Classify(ctx, s.data.Matrix)
	if err != nil {
		return nil, err
	}
	confusion := metrics.NewConfusion(r.model.Classes())
	confusion.Add(s.data.Labels, p.Classes)
	for _, class := range confusion.Classes() {
		r.iouSum += class.IoU
	}
	var uncertain []int
	truths := labelset.Indices(r.model.Classes(), s.data.Labels)
	for _, row := range s.order {
		if truths[row] < 0 || p.Classes[row] != truths[row] {
			hard = append(hard, row)
		} else if p.Scores[row] < certain {
			uncertain = append(uncertain, row)
		}
	}
	r.wrong = len(hard)
	slices.SortStableFunc(uncertain, func(a, b int) int { return cmp.Compare(p.Scores[a], p.Scores[b]) })
	return append(hard, uncertain...), nil
}
