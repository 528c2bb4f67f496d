package nets

import (
	"context"
	"io"

	"github.com/vkann/vkann/internal/base/atomicfile"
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
	// Predict answers each row. Each kind's model also has it under the name Classify.
	Predict(ctx context.Context, device *Device, x Matrix) (Prediction, error)
}

// Classifier is a model that stays on a device until it is closed. It is safe for concurrent use:
// calls run side by side on cpu, and take turns on Vulkan.
type Classifier interface {
	// Classify answers each row.
	Classify(ctx context.Context, x Matrix) (Prediction, error)
	// ClassifyInto writes the answers over those in p, and reuses its slices if they have room. On cpu, a call for a few rows
	// then allocates nothing. Each goroutine needs a prediction of its own, whose contents mean nothing after an error.
	ClassifyInto(ctx context.Context, x Matrix, p *Prediction) error
	// Close frees what the classifier holds on its device. Closing again does nothing.
	Close() error
}

// SaveFile writes a model to path. Whatever happens, the path holds either what
// it held before or the whole model.
func SaveFile(path string, model interface{ Save(io.Writer) error }) error {
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := model.Save(file); err != nil {
		return err
	}
	return atomicfile.Commit(file)
}
