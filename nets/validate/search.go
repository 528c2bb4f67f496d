package validate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/transform"
)

const mostTrials = 10_000

// Grid lists the values to try for some of a kind's settings.
type Grid []Axis

// Axis is one setting's part of a [Grid]. The values are written as the command takes them.
type Axis struct {
	Setting string
	Values  []string
}

// Combination has one value for each axis of a grid.
type Combination []message.Option

// String gives NAME=VALUE for each.
func (c Combination) String() string { return strings.Trim(fmt.Sprint([]message.Option(c)), "[]") }

// combinations lists them all. The last axis changes fastest.
func (g Grid) combinations() ([]Combination, error) {
	all := []Combination{nil}
	for _, axis := range g {
		if len(all)*len(axis.Values) > mostTrials {
			return nil, model.Refuse("%s gives more than %d combinations, which is the limit", message.Name("Grid"), mostTrials)
		}
		var wider []Combination
		for _, combination := range all {
			for _, value := range axis.Values {
				wider = append(wider, append(slices.Clip(combination), message.Set(axis.Setting, value)))
			}
		}
		all = wider
	}
	return all, nil
}

// Tunable lists a kind's settings that change only its training, and not how the data is read.
func Tunable(kind models.Kind) (names []string) {
	for _, s := range kind.Settings() {
		if !s.Ignored && (s.Name != "sample" || kind.Labels != models.NameClusters) {
			names = append(names, s.Name)
		}
	}
	return slices.Sorted(slices.Values(names))
}

// GridSearch is [Tune] for a kind of model, with a trial for each combination of a grid.
type GridSearch struct {
	// Combinations is in the order of a report's outcomes, and Trainers has each one's trainer.
	Combinations []Combination
	Trainers     []*models.Trainer
	// MostPixels is as for a [models.Trainer]. The data is read once, so it comes from the shared settings alone.
	MostPixels int
	// Transforms is also as for a trainer, and is nil unless all trials have the same.
	Transforms []transform.Rule

	// findsClusters says that the models have clusters, and triesClusters that their number is on the grid.
	findsClusters, triesClusters bool
	final                        bool // the best is being trained
}

// NewGridSearch checks every trial's settings. Shared has those that all trials have, and the options' Progress is for the last training only.
func NewGridSearch(kind models.Kind, grid Grid, shared models.Settings, options models.TrainOptions) (s *GridSearch, err error) {
	for i, axis := range grid {
		switch name := axis.Setting; {
		case !slices.Contains(Tunable(kind), name):
			return nil, model.Refuse("%s: %.40q is not a training setting of %s; it has %s", message.Name("Grid"), name, kind.Name, strings.Join(Tunable(kind), ", "))
		case len(axis.Values) == 0:
			return nil, model.Refuse("%s has no values for %s", message.Name("Grid"), name)
		case shared[name] != nil && !isRepeatable(kind, name) || slices.ContainsFunc(grid[:i], func(other Axis) bool { return other.Setting == name }):
			return nil, model.Refuse("%s is given twice: put all its values in one %s", message.Name(name), message.Name("Grid"))
		}
	}
	if err := kind.CheckOptions(options); err != nil {
		return nil, err
	}
	s = &GridSearch{triesClusters: slices.ContainsFunc(grid, func(axis Axis) bool { return axis.Setting == "clusters" })}
	s.findsClusters = s.triesClusters || shared["clusters"] != nil || kind.Measure == metrics.Silhouette
	s.Combinations, err = grid.combinations()
	if err != nil {
		return nil, err
	}
	progress := options.Progress
	options.Folded, options.Progress = true, func(p nets.Progress) {
		if s.final && progress != nil {
			progress(p)
		}
	}
	settings := models.Settings{}
	for _, combination := range s.Combinations {
		maps.Copy(settings, shared)
		for _, choice := range combination {
			settings[choice.Name] = choice.Value
			if shared[choice.Name] != nil { // it is repeatable
				settings[choice.Name] = slices.Concat(models.Setting{Repeatable: true}.Texts(shared[choice.Name]), []string{choice.Value})
			}
		}
		trainer, err := kind.NewTrainer(settings, options)
		if err != nil {
			return nil, fmt.Errorf("with %s: %w", combination, err)
		}
		s.Trainers = append(s.Trainers, trainer)
	}
	settings["sample"] = shared["sample"]
	reading, err := kind.NewTrainer(settings, options)
	if err != nil {
		return nil, err
	}
	s.MostPixels = reading.MostPixels
	if !slices.ContainsFunc(s.Trainers, func(t *models.Trainer) bool { return !slices.Equal(t.Transforms, reading.Transforms) }) {
		s.Transforms = reading.Transforms
	}
	return s, nil
}

func isRepeatable(kind models.Kind, name string) bool {
	return slices.ContainsFunc(kind.Settings(), func(s models.Setting) bool { return s.Name == name && s.Repeatable })
}

// Job describes the search on data of this size, for [nets.OpenFor].
func (s *GridSearch) Job(folds int, size models.DataSize) nets.Job {
	job := nets.Job{OpenEnded: true}
	for _, trainer := range s.Trainers {
		job.Work = job.Work.Plus(trainer.Job(size).Work.Times(float64(folds)))
	}
	return job
}

// Run scores the trials, and returns the best model, as [Tune] does. The notes are of its training, and of any trials that failed.
func (s *GridSearch) Run(ctx context.Context, device *nets.Device, data nets.Data, config Config) (nets.Predictor, Report, models.Notes, error) {
	switch {
	case config.Measure != "" || !s.findsClusters:
	case data.Labels != nil:
		config.Measure = metrics.AdjustedRand
	case data.Targets == nil || s.triesClusters: // a map's targets come from its units, whatever the number of clusters
		config.Measure = metrics.Silhouette
	}
	inOwnSpace := config.Measure == metrics.Silhouette || data.Labels == nil && data.Targets == nil
	for _, choice := range s.Combinations[0] {
		if inOwnSpace && slices.Contains([]string{"scale", "range", "transform", "metric"}, choice.Name) {
			return nil, Report{}, nil, fmt.Errorf("%w: %w", message.New("%s needs a score of labels or targets", message.Set("Grid", choice.Name)), ErrNotComparable)
		}
	}
	var notes models.Notes
	var trials, finals []Trial
	for _, trainer := range s.Trainers {
		refusal := trainer.CheckTransforms(data)
		trials = append(trials, func(ctx context.Context, device *nets.Device, part nets.Data) (nets.Predictor, error) {
			if refusal != nil {
				return nil, refusal
			}
			m, _, err := trainer.Train(ctx, device, part)
			return m, err
		})
		finals = append(finals, func(ctx context.Context, device *nets.Device, part nets.Data) (m nets.Predictor, err error) {
			s.final = true
			m, notes, err = trainer.Train(ctx, device, part)
			s.final = false
			return m, err
		})
	}
	best, report, err := tune(ctx, device, data, trials, finals, config)
	for i, outcome := range report.Outcomes {
		if outcome.Err != nil {
			notes = append(notes, models.Note{Message: message.New("%s failed: %v", s.Combinations[i], outcome.Err), Warning: true})
		}
	}
	return best, report, notes, err
}

// ErrNotComparable means that a grid's trials would each be measured in a space of their own. It matches [nets.ErrInvalid].
var ErrNotComparable = invalid.Errorf("any other is measured in the model's own space, which that setting changes")
