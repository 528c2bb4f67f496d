package nets

import (
	"io"

	"github.com/vkann/vkann/internal/base/atomicfile"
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
