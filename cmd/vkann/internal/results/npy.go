package results

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/nets/metrics"
)

// arrayFile writes winners as an .npy array of int32, or log densities or targets as float32. The header is rewritten at the end, when the length is known.
type arrayFile struct {
	file   *outputs.File
	scores bool
	// estimates is for a regression, with so many targets.
	estimates func(Part) []float32
	targets   int
	width     int // of a picture, or 0 for one axis
	values    int
	data      []byte
}

func (w *Writer) newArrayFile(file *outputs.File, width int) (*arrayFile, error) {
	a := &arrayFile{file: file, width: width, scores: w.legend.Scoring == metrics.LogDensity}
	if w.targets != nil {
		a.scores, a.estimates, a.targets = true, w.narrowEstimates, len(w.targets)
	}
	_, err := file.Write(a.header())
	return a, err
}

func (a *arrayFile) header() []byte {
	shape := fmt.Sprintf("(%d,)", a.values)
	if a.width > 0 {
		shape = fmt.Sprintf("(%d, %d)", a.values/a.width, a.width)
	}
	if a.targets > 1 {
		shape = fmt.Sprintf("%s, %d)", strings.TrimRight(shape, ",)"), a.targets)
	}
	if a.scores {
		return outputs.ResultsArray.Header("<f4", shape)
	}
	return outputs.ResultsArray.Header("<i4", shape)
}

func (a *arrayFile) write(part Part) error {
	if a.estimates != nil {
		return a.writeEstimates(part)
	}
	winners, scores := part.everyRow()
	a.data, a.values = slices.Grow(a.data[:0], 4*len(winners))[:4*len(winners)], a.values+len(winners)
	for i, winner := range winners {
		word := uint32(winner)
		if a.scores {
			word = math.Float32bits(scores[i])
			if winner == noData {
				word = math.Float32bits(float32(math.NaN()))
			}
		}
		binary.LittleEndian.PutUint32(a.data[4*i:], word)
	}
	_, err := a.file.Write(a.data)
	return err
}

func (a *arrayFile) writeEstimates(part Part) error {
	rows, values := max(part.Rows, len(part.Absent)), a.estimates(part)
	a.data, a.values = a.data[:0], a.values+rows
	for i := range rows * a.targets {
		value := float32(math.NaN())
		if part.Absent == nil || !part.Absent[i/a.targets] {
			value, values = values[0], values[1:]
		}
		a.data = binary.LittleEndian.AppendUint32(a.data, math.Float32bits(value))
	}
	_, err := a.file.Write(a.data)
	return err
}

func (a *arrayFile) finish() error {
	if _, err := a.file.WriteAt(a.header(), 0); err != nil {
		return err
	}
	return a.file.Finish()
}
