package nettest

import (
	"context"
	"iter"

	"github.com/vkann/vkann/nets"
)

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
	return nets.Data{Matrix: source.Matrix(data.Cols), Stream: source, Schema: data.Schema, Scale: data.Scale}
}
