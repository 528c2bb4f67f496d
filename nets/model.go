package nets

import (
	"context"
	"io"
)

// Model is what the trained model of every net has.
type Model interface {
	Schema() Schema
	Classes() []string
	Save(io.Writer) error
}

// Predictor is a trained model of any kind. Package models loads one from a file.
type Predictor interface {
	Model
	// Kind is the name that the model file and the command use, such as "fuzzyart" or "mlp".
	Kind() string
	// Scaling returns the map from the data's units to the net's.
	Scaling() *Scaling
	// Predict is the net's own Classify, with the result in the form that all kinds share.
	Predict(ctx context.Context, device *Device, x Matrix) (Prediction, error)
}

// Prediction has an entry for each row.
type Prediction struct {
	// Winners holds Fuzzy ART's category, a map's unit, k-means' cluster, a classifier's class, or the nearest row of k-NN without
	// labels. It is −1 where no category resonates, and 0 for a model that gives only densities.
	Winners []int32
	// Scores holds the winner's match, distance or probability, or else the log density.
	Scores []float32
	// Classes holds an index into the model's classes, or −1. It is nil for a model without labels.
	Classes []int32
	// Probabilities has a column for each class. It is empty for a net whose winner takes all.
	Probabilities Matrix
	// Values has a column for each of [Schema.Targets], in that target's own units: Values[t][row].
	// It is all that a regression sets, but for a map's winners and scores.
	Values [][]float64
}

// Classification has an entry for each row, from a net that gives probabilities.
type Classification struct {
	// Classes holds the likeliest, as an index into the model's classes. A tie goes to the lowest.
	Classes []int32
	// Confidences holds that class's probability.
	Confidences []float32
	// Probabilities has a column for each class. A row sums to 1.
	Probabilities Matrix
}

// Learned has an entry for each row that a net's Learner was given. Scores, Labels and Values are the answers of the
// model as it stood just before that row.
type Learned struct {
	// Winners holds the category that learned the row, or −1 if none did; a map's unit; or k-NN's nearest row, or −1. Parzen has none.
	Winners []int32
	// Scores is as in a [Prediction]. It is 0 where there was no answer.
	Scores []float32
	// New marks a row that made a category, or else was the first of its unit or class.
	New []bool
	// Labels names the classes, since a new one would shift their indices. It is empty where there was none.
	Labels []string
	// Values is a regression's, with NaN where there was no answer, and LogDensities is Parzen's.
	Values       [][]float64
	LogDensities []float64
	// Clamped counts the values that lay outside Fuzzy ART's scaling range.
	Clamped int
}
