package models

import (
	"io"
	"os"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Load reads one model, and no further. The result is its net's own *Model, such as *som.Model.
func Load(r io.Reader) (nets.Predictor, error) { return model.Load(r) }

// LoadFile reads a file that holds one model and nothing else. Its errors name the file.
func LoadFile(path string) (nets.Predictor, error) { return readFile(path, Load) }

// IsCheckpointFile reports whether a file holds a run's checkpoint, and not a finished model. For any other file it returns an error.
func IsCheckpointFile(path string) (bool, error) {
	file, err := readFile(path, model.Read)
	return err == nil && file.Unfinished != nil, err
}

func readFile[M any](path string, read func(io.Reader) (M, error)) (none M, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return none, filename.Wrap(path, err)
	}
	defer file.Close()
	m, err := read(file)
	if err != nil {
		return none, filename.Wrap(path, err)
	}
	if n, _ := file.Read(make([]byte, 1)); n > 0 {
		return none, filename.Wrap(path, model.Damaged("other data follows its checksum"))
	}
	return m, nil
}
