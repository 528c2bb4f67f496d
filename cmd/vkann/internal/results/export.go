package results

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/onnx"
)

// CheckExportName reports whether a path's extension names a format of [Export].
func CheckExportName(path string) error {
	if !slices.Contains([]string{".onnx", ".csv", ".npy"}, outputs.Extension(path)) {
		return fmt.Errorf("%w: -o must end in .onnx, .csv or .npy", ErrWrongOutput)
	}
	return nil
}

// Export returns the format that a path's extension names, and what writes a model in it.
func Export(path string, m nets.Predictor, unscaled bool) (outputs.Format, func(io.Writer) error, error) {
	if outputs.Extension(path) == ".onnx" {
		net, isMLP := m.(*mlp.Model)
		if !isMLP {
			return outputs.ONNX, nil, fmt.Errorf("%w: only an mlp can be ONNX; the weights of a %s go to .csv or .npy", ErrWrongOutput, m.Kind())
		}
		return outputs.ONNX, func(w io.Writer) error { return onnx.Write(w, net) }, nil
	}
	description := models.Describe(m)
	if err := description.CheckUnscaled(); err != nil && unscaled {
		return outputs.CSV, nil, fmt.Errorf("%w: --unscaled: %w", ErrWrongOutput, err)
	}
	columns, weights := description.Weights(unscaled)
	if outputs.Extension(path) == ".npy" {
		return outputs.Array, func(w io.Writer) error { return exportNPY(w, weights) }, nil
	}
	return outputs.CSV, func(w io.Writer) error { return exportCSV(w, columns, weights) }, nil
}

func exportCSV(w io.Writer, columns []string, m nets.Matrix) error {
	text := bufio.NewWriter(w)
	fmt.Fprintln(text, safetext.Row(columns...))
	for i := range m.Rows {
		var line []byte
		for j, v := range m.Row(i) {
			if m.Remainders[j] != nil {
				line = append(strconv.AppendFloat(line, m.At(i, j), 'f', -1, 64), ',')
			} else {
				line = append(strconv.AppendFloat(line, float64(v), 'g', -1, 32), ',')
			}
		}
		fmt.Fprintf(text, "%s\n", line[:len(line)-1])
	}
	return text.Flush()
}

// exportNPY writes float32, or float64 if there are remainders.
func exportNPY(w io.Writer, m nets.Matrix) error {
	descr, values := "<f4", any(m.Values)
	if m.Remainders != nil {
		wide := make([]float64, len(m.Values))
		for i := range wide {
			wide[i] = m.At(i/m.Cols, i%m.Cols)
		}
		descr, values = "<f8", wide
	}
	if _, err := w.Write(arrayHeader(descr, fmt.Sprintf("(%d, %d)", m.Rows, m.Cols))); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, values)
}
