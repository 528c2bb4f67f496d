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
func LoadFile(path string) (nets.Predictor, error) {
	m, err := loadFile(path)
	return m, filename.Wrap(path, err)
}

func loadFile(path string) (nets.Predictor, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := Load(file)
	if err != nil {
		return nil, err
	}
	if n, _ := file.Read(make([]byte, 1)); n > 0 {
		return nil, model.Damaged("other data follows its checksum")
	}
	return m, nil
}
