package nettest

import (
	"bytes"
	"io"
	"strings"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
)

// Saved returns a model's file.
func Saved(m interface{ Save(io.Writer) error }) []byte {
	var file bytes.Buffer
	expect.Must(0, m.Save(&file))
	return file.Bytes()
}

// Table is rows that are not to be scaled.
func Table(cols int, values ...float32) nets.Data {
	return nets.Data{Matrix: nets.Matrix{Rows: len(values) / cols, Cols: cols, Values: values}, Scale: nets.Scale{Method: nets.None}}
}

// Labelled gives each row one letter as its label. A space is none.
func Labelled(letters string, data nets.Data) nets.Data {
	for _, letter := range letters {
		data.Labels = append(data.Labels, strings.TrimSpace(string(letter)))
	}
	return data
}

// Trained drops a training's report, and panics on its error.
func Trained[M, R any](m M, _ R, err error) M { return expect.Must(m, err) }

// Failed keeps only a training's error.
func Failed[M, R any](_ M, _ R, err error) error { return err }
