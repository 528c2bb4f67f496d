// Package kinds describes each kind of model to the command: its flags, its training, and how to show it.
package kinds

import (
	"context"
	"image"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
)

// All is in the order of the help.
var All = []Kind{fuzzyART, artmap, selfOrganizingMap, kMeans, perceptron, parzenWindows, nearestNeighbors}

// Kind is one kind of model.
type Kind struct {
	Name string // as in the model file
	Help
	// Tuning is the flags of an example of `tune`.
	Tuning string
	Labels Labels
	// KeepsGaps allows --missing keep.
	KeepsGaps bool
	// Regresses allows --target.
	Regresses bool
	// Serial says why training cannot be shared among ranks, or is empty if it can.
	Serial string
	// Scale and Schedule are the defaults of the shared flags. A kind that only keeps its rows has no schedule.
	Scale    nets.ScaleMethod
	Schedule *nets.Schedule
	// NewTrainer adds the kind's own flags to a command.
	NewTrainer func(*pflag.FlagSet) Trainer
	// Adapt takes one of the kind's models.
	Adapt func(nets.Predictor) trained.Model
}

// OnlyKeepsRows is why a kind without a schedule gains nothing from a stream or from ranks.
const OnlyKeepsRows = "its model holds every row"

// Help describes a command.
type Help struct{ Short, Example string }

// Labels says what a kind does with them.
type Labels int

// The uses.
const (
	NameClusters Labels = iota
	LearnIfGiven
	Required
)

// Trainer holds one command line's settings for a kind.
type Trainer interface {
	// Resume gives it a model of its kind to go on from, before Configure.
	Resume(nets.Predictor)
	// Configure settles the settings before any data is read.
	Configure(*Run) error
	// Work is roughly the arithmetic operations that training will take.
	Work(rows, features, classes float64) float64
	Train(ctx context.Context, r *Run, device *nets.Device, data nets.Data) (nets.Predictor, error)
}

// Animator is a trainer that can draw its progress, for `view KIND`.
type Animator interface {
	ViewHelp() Help
	// Animate has training pass pictures of the model to show.
	Animate(show func(ctx context.Context, title string, picture image.Image) error)
}

// Load reads a model file. Its errors name the file.
func Load(path string) (trained.Model, error) {
	m, err := models.LoadFile(path)
	if err != nil {
		return nil, err
	}
	return Adapt(m), nil
}

// Adapt takes a model of any kind. The library loads none that is not in All.
func Adapt(m nets.Predictor) trained.Model {
	return All[slices.IndexFunc(All, func(kind Kind) bool { return kind.Name == m.Kind() })].Adapt(m)
}

// CheckGaps refuses --missing keep for a kind that cannot pass over a gap.
func CheckGaps(name string, missing dataset.Missing) error {
	able := namesOf(func(kind Kind) bool { return kind.KeepsGaps })
	if missing != dataset.Keep || slices.Contains(able, name) {
		return nil
	}
	return usage.Errorf("--missing keep is for %s, and %s needs every value: give --missing skip or mean", strings.Join(able, " and "), name)
}

// CheckTargets refuses --target for a kind that has no regression.
func (kind Kind) CheckTargets(targets []string) error {
	if targets == nil || kind.Regresses {
		return nil
	}
	return usage.Errorf("--target is for %s, and %s does not predict numbers", strings.Join(namesOf(func(kind Kind) bool { return kind.Regresses }), ", "), kind.Name)
}

func namesOf(has func(Kind) bool) (names []string) {
	for _, kind := range All {
		if has(kind) {
			names = append(names, kind.Name)
		}
	}
	return names
}

func adapter[M nets.Predictor](adapt func(M) trained.Model) func(nets.Predictor) trained.Model {
	return func(m nets.Predictor) trained.Model { return adapt(m.(M)) }
}

// resumable gives a trainer the model that it goes on from, or nil.
type resumable[M any] struct{ old *M }

func (r *resumable[M]) Resume(m nets.Predictor) { r.old = any(m).(*M) }
