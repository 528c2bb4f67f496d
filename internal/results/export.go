package results

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/vkann/vkann/internal/safetext"
	"github.com/vkann/vkann/nets"
)

// Exporter returns what writes a matrix in the format that a path's extension names.
func Exporter(path string) (func(w io.Writer, columns []string, m nets.Matrix) error, error) {
	switch extension(path) {
	case ".csv":
		return exportCSV, nil
	case ".npy":
		return exportNPY, nil
	}
	return nil, fmt.Errorf("%w: -o must end in .csv or .npy", ErrWrongOutput)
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
