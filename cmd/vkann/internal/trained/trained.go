// Package trained gives the commands one view of a model of any kind.
package trained

import (
	"context"
	"image/color"
	"io"

	"github.com/vkann/vkann/nets"
)

// Model is a trained net.
type Model interface {
	nets.Predictor

	Legend() Legend
	NewPredictor(*nets.Device, Options) (Predictor, error)
	// Summary is a few words on its size, such as "12 categories".
	Summary() string
	// RowWork is roughly the arithmetic operations that classifying one row takes.
	RowWork() float64
	// Export gives the weights, a row for each unit or category, with names for their columns.
	Export(unscaled bool) ([]string, nets.Matrix)
	// Details is the kind's own part of `inspect --json`.
	Details() map[string]any
	// Describe writes the kind's own part of `inspect`, as lines of cells with tabs between them.
	Describe(io.Writer)
}

// Legend says what a prediction's winners stand for.
type Legend struct {
	// Winners is how many there are.
	Winners int
	// Columns name the cells that identify a winner, and Score the number that follows them.
	Columns []string
	Score   string
	// Cells gives those cells, and Label the class or nothing. Both also take −1.
	Cells func(winner int) []string
	Label func(winner int) string
	// Colors gives each winner a colour of its own.
	Colors func() []color.NRGBA
	// Scoring says what the score is.
	Scoring Scoring
	// ByClass is set if a winner is the index of a class.
	ByClass bool
	// OnLattice is set if winners have neighbours, and so a topographic error.
	OnLattice bool
	// Grouping is nil for most models.
	Grouping *Grouping
}

// Grouping adds a last column of whole numbers, such as the cluster of a map's unit.
type Grouping struct {
	Column string
	Of     func(Prediction) []int32
	// Map, if set, describes the model with those numbers as its winners. A picture's class map then shows them.
	Map func() Model
}

// Scoring is a kind of score.
type Scoring int

// The kinds.
const (
	Match       Scoring = iota // a share from 0 to 1, and a row may have no winner
	Probability                // the winning class's
	Distance
	LogDensity // of a model that has no winners to choose from
	NoScore    // of a regression that is not a map: every winner and score is 0
)

// Labels lists every winner's label.
func (legend Legend) Labels() []string {
	labels := make([]string, legend.Winners)
	for i := range labels {
		labels[i] = legend.Label(i)
	}
	return labels
}

// Options ask for the optional parts of a prediction.
type Options struct {
	Probabilities, Densities bool
	Apart                    bool // which takes a search for a map's second-best units
}

// Predictor is a model on a device.
type Predictor interface {
	Predict(context.Context, nets.Matrix) (Prediction, error)
	Close() error
}

// Prediction has an entry for each row.
type Prediction struct {
	Winners []int32 // −1 for none
	Scores  []float32
	// Probabilities has a value for each row and class. It is nil where the winner takes all.
	Probabilities []float32
	LogDensities  []float32
	// Estimates has a column for each target of a regression.
	Estimates [][]float64
	// Answers is set by a [Learner], whose winners and labels outgrow the legend. It has each row's label.
	Answers []string
	Clamped int // values outside the scaling range
	Apart   int // rows whose best two units are not adjacent
	// These say which rows the two counts come from, where a count is above 0.
	ClampedByRow func() []int
	ApartByRow   []bool
}
