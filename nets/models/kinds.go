package models

import (
	"strings"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
)

// Kind is one kind of model.
type Kind struct {
	// Name is the kind's name in a model file, such as "mlp", and Title is the method's usual name.
	Name, Title string
	// Purpose says in a line what it is for, and Method explains it to a reader who does not know it.
	Purpose, Method string

	Labels LabelUse
	// Scale is the scaling that it uses unless the settings or the data name one.
	Scale nets.ScaleMethod
	// Regresses says that it can learn targets, KeepsGaps that it can pass over a missing value, and GivesDensity that it estimates one.
	Regresses, KeepsGaps, GivesDensity bool
	// GivesProbabilities says that it gives each class one, if it is trained with labels.
	GivesProbabilities bool
	// Validates says that its training may hold rows out by itself, to decide when to stop.
	Validates bool
	// WeighsRows says that its training takes a weight for each row.
	WeighsRows bool
	// KeepsRows says that the model holds every training row. Such a kind has no epochs or checkpoints, and takes no stream.
	KeepsRows bool
	// Serial says why training cannot be shared among ranks. It is empty if it can.
	Serial string
	// Measure is what compares its models on data without labels or targets. It is empty if there is no such measure.
	Measure metrics.Measure

	// Winner names the columns of a result that identify a winner, and Score the number that follows, unless the model answers with
	// a class or with values. Grouping names a last column that some of its models add.
	Winner          []string
	Score, Grouping string

	// newTraining starts from the kind's defaults, or from the settings of a model to resume.
	newTraining func(resumed nets.Predictor) training
	describe    func(nets.Predictor, *Description)
	classifier  func(nets.Predictor, *nets.Device) (nets.Classifier, error)
	learner     func(nets.Predictor, *nets.Device) (*Learner, error) // nil if it cannot learn row by row
}

// LabelUse says what a kind does with labels.
type LabelUse int

// The uses.
const (
	NameClusters LabelUse = iota // training ignores them, and each cluster or unit then takes its commonest
	LearnIfGiven
	Required // or targets, for a kind that regresses
)

// Kinds returns the table of kinds.
func Kinds() []Kind {
	return []Kind{fuzzyARTKind(), artmapKind(), somKind(), kMeansKind(), mlpKind(), parzenKind(), knnKind()}
}

// KindNamed finds a kind in the table.
func KindNamed(name string) (Kind, error) {
	for _, kind := range Kinds() {
		if kind.Name == name {
			return kind, nil
		}
	}
	return Kind{}, invalid.Errorf("%.40q is not a kind of model: want %s", name, strings.Join(kindsThat(func(Kind) bool { return true }), ", "))
}

// LearnsRowByRow reports whether [NewLearner] takes its models.
func (k Kind) LearnsRowByRow() bool { return k.learner != nil }

// CheckKeepsGaps returns an error unless the kind can pass over a missing value.
func (k Kind) CheckKeepsGaps() error {
	if k.KeepsGaps {
		return nil
	}
	return model.Refuse("%s is for %s, and %s needs every value: give %s or mean", message.Set("Options.Missing", "keep"),
		KindsThat(func(k Kind) bool { return k.KeepsGaps }), k.Name, message.Set("Options.Missing", "skip"))
}

// KindsThat lists the names of some kinds for a message, such as "som, kmeans and mlp".
func KindsThat(have func(Kind) bool) string {
	names := kindsThat(have)
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func kindsThat(have func(Kind) bool) (names []string) {
	for _, kind := range Kinds() {
		if have(kind) {
			names = append(names, kind.Name)
		}
	}
	return names
}

// describeWith lets the table hold a function of one kind's own type of model.
func describeWith[M nets.Predictor](describe func(M, *Description)) func(nets.Predictor, *Description) {
	return func(m nets.Predictor, d *Description) {
		if own, isOwn := m.(M); isOwn {
			describe(own, d)
		}
	}
}

// withOwnType calls one of a kind's own methods that put a model on a device.
func withOwnType[M nets.Predictor, T any](open func(M, *nets.Device) (T, error), m nets.Predictor, device *nets.Device) (none T, _ error) {
	own, isOwn := m.(M)
	if !isOwn {
		return none, model.Refuse("a %T is not a model that the package of %.40q trained or loaded", m, m.Kind())
	}
	return open(own, device)
}
