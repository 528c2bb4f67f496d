package nets

import (
	"errors"
	"io"

	"github.com/vkann/vkann/internal/atomicfile"
)

// Errors from loading a model, for [errors.Is].
var (
	ErrNotModel = errors.New("not a vkann model")
	ErrDamaged  = errors.New("the model is damaged")
	ErrNewer    = errors.New("the model needs a newer vkann")
)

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
