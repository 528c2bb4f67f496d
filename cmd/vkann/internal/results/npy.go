package results

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
)

// arrayFile writes winners as an .npy array of int32, or log densities as float32. The header is rewritten at the end, when the length is known.
type arrayFile struct {
	file   *outputs.File
	scores bool
	width  int // of a picture, or 0 for one axis
	values int
	data   []byte
}

func (w *Writer) newArrayFile(file *outputs.File, width int) (*arrayFile, error) {
	a := &arrayFile{file: file, width: width, scores: w.legend.Scoring == trained.LogDensity}
	_, err := file.Write(a.header())
	return a, err
}

func (a *arrayFile) header() []byte {
	shape := fmt.Sprintf("(%d,)", a.values)
	if a.width > 0 {
		shape = fmt.Sprintf("(%d, %d)", a.values/a.width, a.width)
	}
	if a.scores {
		return outputs.ResultsArray.Header("<f4", shape)
	}
	return outputs.ResultsArray.Header("<i4", shape)
}

func (a *arrayFile) write(part Part) error {
	a.data = a.data[:0]
	for winner, score := range part.outcomes() {
		word := uint32(winner)
		if a.scores {
			word = math.Float32bits(score)
			if winner == noData {
				word = math.Float32bits(float32(math.NaN()))
			}
		}
		a.data = binary.LittleEndian.AppendUint32(a.data, word)
	}
	a.values += len(a.data) / 4
	_, err := a.file.Write(a.data)
	return err
}

func (a *arrayFile) finish() error {
	if _, err := a.file.WriteAt(a.header(), 0); err != nil {
		return err
	}
	return a.file.Finish()
}
