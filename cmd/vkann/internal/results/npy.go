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

// arrayFile writes winners as an .npy array of int32, or log densities or targets as floats. The header is rewritten at the end, when the length is known.
type arrayFile struct {
	file   *outputs.File
	scores bool
	// targets counts those of a regression, which are float64 if wide.
	targets int
	wide    bool
	width   int // of a picture, or 0 for one axis
	values  int
	data    []byte
}

func (w *Writer) newArrayFile(file *outputs.File, width int) (*arrayFile, error) {
	a := &arrayFile{file: file, width: width, scores: w.legend.Scoring == metrics.LogDensity}
	if w.targets != nil {
		a.scores, a.targets, a.wide = true, len(w.targets), w.needsFloat64()
	}
	_, err := file.Write(a.header())
	return a, err
}

// arrayHeader has the same length for every type and shape.
func arrayHeader(descr, shape string) []byte {
	const start = "\x93NUMPY\x01\x00\x76\x00" // the version, and the length of the rest
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", descr, shape)
	return fmt.Appendf(nil, "%s%-*s\n", start, outputs.ArrayHeaderBytes-len(start)-1, fields)
}

func (a *arrayFile) header() []byte {
	shape := fmt.Sprintf("(%d,)", a.values)
	if a.width > 0 {
		shape = fmt.Sprintf("(%d, %d)", a.values/a.width, a.width)
	}
	if a.targets > 1 {
		shape = fmt.Sprintf("%s, %d)", strings.TrimRight(shape, ",)"), a.targets)
	}
	if a.wide {
		return arrayHeader("<f8", shape)
	}
	if a.scores {
		return arrayHeader("<f4", shape)
	}
	return arrayHeader("<i4", shape)
}

func (a *arrayFile) write(part Part) error {
	if a.targets > 0 {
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
	rows, values := max(part.Rows, len(part.Absent)), estimatesByRow(part)
	a.data, a.values = a.data[:0], a.values+rows
	for i := range rows * a.targets {
		value := math.NaN()
		if part.Absent == nil || !part.Absent[i/a.targets] {
			value, values = values[0], values[1:]
		}
		if a.wide {
			a.data = binary.LittleEndian.AppendUint64(a.data, math.Float64bits(value))
		} else {
			a.data = binary.LittleEndian.AppendUint32(a.data, math.Float32bits(float32(value)))
		}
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
