package trained

import (
	"context"
	"errors"
	"image"
	"io"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/nets"
)

// These are what only some kinds can do.

// Vigilant is a model that takes --vigilance.
type Vigilant interface{ WithVigilance(float64) Model }

// DensityEstimator is a model whose predictors take Options.Densities.
type DensityEstimator interface{ EstimatesDensity() }

// ONNXWriter is a model that can be exported as ONNX.
type ONNXWriter interface{ WriteONNX(io.Writer) error }

// Adaptive is a model that can go on learning from the rows that it answers.
type Adaptive interface {
	StartLearning(*nets.Device) (*Learner, error)
}

// Index is a model that can list its rows nearest to a query.
type Index interface {
	Len() int
	DefaultK() int
	NewSearch(*nets.Device) (Search, error)
}

// Search is an index on a device.
type Search interface {
	Neighbors(ctx context.Context, x nets.Matrix, k int) (rows []int32, distances []float32, _ error)
	Close() error
}

// FramePredictor is a predictor that can also take a picture's own pixels.
type FramePredictor interface {
	PredictFrame(context.Context, image.Image) (Prediction, error)
}

// Plotter is a model with views of its own. Any model with labels also has a confusion matrix.
type Plotter interface {
	DefaultView(hasInput bool) string
	// Plot returns ErrNoSuchView for another kind's view.
	Plot(context.Context, io.Writer, PlotRequest) error
}

// ErrNoSuchView means that a kind does not have a view.
var ErrNoSuchView = errors.New("no such view")

// PlotRequest is one run of `plot`.
type PlotRequest struct {
	View      string
	Format    chart.Format
	Columns   []string
	ModelPath string
	Inputs    []string
	// EachWinner runs the model over the inputs.
	EachWinner func(ctx context.Context, use func(winner int) error) error
	Console    *console.Console
}

// Reporter is a model with more for a report than its measures.
type Reporter interface{ Account() Account }

// Profiler is a model that can describe its clusters or categories.
type Profiler interface {
	// Groups returns nil if this model has none.
	Groups() *Groups
}
