package nets

import (
	"context"
	"iter"
)

// Stream is training data that need not fit in memory, or that several processes hold between them. Maps, k-means,
// Fuzzy ART, ARTMAP and the MLP take one, as [Data]'s Stream. Batch methods give the result that the rows would
// in memory, to rounding.
type Stream struct {
	// Batches is called for each pass, and must give the same rows in the same order, or training fails. Only a batch's
	// Matrix, Labels, Targets and Groups count, and it need last only until the next is asked for. It may run on another goroutine.
	Batches func(context.Context) iter.Seq2[Data, error]
	// Memory is about the most bytes of rows that training holds, or 0 for no bound. Rows past it that are to
	// be shuffled are copied to a temporary file.
	Memory int64
	// Ranks, if set, says that Batches gives one process's share, which may be empty. The data is the shares in the order of the
	// ranks. Each rank makes the same call, and gets the model. Batch maps, k-means and the MLP can be shared so.
	Ranks Ranks
}

// Matrix stands for the stream's rows, which have cols features each. A model's Classify, Predict or Neighbors reads them
// in one pass, and answers every row of this process's share. Its Rows is 0, because only that pass counts them.
func (s *Stream) Matrix(cols int) Matrix { return Matrix{Cols: cols, backing: s} }

// Ranks is the processes of one job, as in MPI. They all make the same calls in the same order. When one gets
// an error from training, it must end the others, which may be waiting for it.
type Ranks interface {
	// Rank is this process's number, from 0 up to Size.
	Rank() int
	Size() int
	// AllReduce replaces each value with its sum over the ranks, and gives them all the same bits.
	AllReduce(values []float64) error
	// AllGather returns every rank's bytes, by rank.
	AllGather(own []byte) ([][]byte, error)
}
