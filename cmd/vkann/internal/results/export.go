package results

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
)

// Exporter returns what writes a model in the format that a path's extension names.
func Exporter(path string) (func(w io.Writer, m trained.Model, unscaled bool) error, error) {
	if extension(path) == ".onnx" {
		return exportONNX, nil
	}
	write := map[string]func(io.Writer, []string, nets.Matrix) error{".csv": exportCSV, ".npy": exportNPY}[extension(path)]
	if write == nil {
		return nil, fmt.Errorf("%w: -o must end in .onnx, .csv or .npy", ErrWrongOutput)
	}
	return func(w io.Writer, m trained.Model, unscaled bool) error {
		columns, weights := m.Export(unscaled)
		return write(w, columns, weights)
	}, nil
}

func exportONNX(w io.Writer, m trained.Model, _ bool) error {
	writer, can := m.(trained.ONNXWriter)
	if !can {
		return fmt.Errorf("%w: only an mlp can be ONNX; the weights of a %s go to .csv or .npy", ErrWrongOutput, m.Kind())
	}
	return writer.WriteONNX(w)
}

func exportCSV(w io.Writer, columns []string, m nets.Matrix) error {
	text := bufio.NewWriter(w)
	fmt.Fprintln(text, safetext.Row(columns...))
	for i := range m.Rows {
		var line []byte
		for _, v := range m.Row(i) {
			line = append(strconv.AppendFloat(line, float64(v), 'g', -1, 32), ',')
		}
		fmt.Fprintf(text, "%s\n", line[:len(line)-1])
	}
	return text.Flush()
}

func exportNPY(w io.Writer, _ []string, m nets.Matrix) error {
	if _, err := w.Write(npyHeader("<f4", fmt.Sprintf("(%d, %d)", m.Rows, m.Cols))); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, m.Values)
}
