package nettest

import (
	"bytes"
	"context"
	"io"
	"iter"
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

// Streamed gives data in batches of uneven sizes. With ranks, it gives a share, and the second of three or more has none.
func Streamed(data nets.Data, memory int64, ranks nets.Ranks) nets.Data {
	first, end := 0, data.Rows
	if ranks != nil {
		cut := func(rank int) int {
			if rank == 1 && ranks.Size() > 2 {
				rank = 2
			}
			return data.Rows * rank / ranks.Size()
		}
		first, end = cut(ranks.Rank()), cut(ranks.Rank()+1)
	}
	source := &nets.Stream{
		Memory: memory, Ranks: ranks,
		Batches: func(context.Context) iter.Seq2[nets.Data, error] {
			return func(yield func(nets.Data, error) bool) {
				for from, size := first, 0; from < end && yield(data.Slice(from, min(end, from+size)), nil); {
					from, size = from+size, 3*size+1
				}
			}
		},
	}
	return nets.Data{Matrix: source.Matrix(data.Cols), Stream: source, Split: data.Split, Schema: data.Schema, Scale: data.Scale, Transforms: data.Transforms}
}
