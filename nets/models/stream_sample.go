package models

import (
	"context"

	"github.com/vkann/vkann/nets"
)

// evenlySpacedRows samples a stream of unknown length. Whenever it holds too many rows, it drops every second one and doubles its step.
func evenlySpacedRows(ctx context.Context, data nets.Data) (nets.Data, error) {
	most := max(64, min(1<<14, 1<<20/data.Cols))
	sample, seen, step := nets.Data{Matrix: nets.Matrix{Cols: data.Cols}}, 0, 1
	for batch, err := range data.Stream.Batches(ctx) {
		if err != nil {
			return sample, err
		}
		for row := 0; row < batch.Rows; row, seen = row+1, seen+1 {
			if seen%step != 0 {
				continue
			}
			if sample.Rows == 2*most {
				even := make([]int, most)
				for i := range even {
					even[i] = 2 * i
				}
				sample, step = sample.Subset(even), 2*step
			}
			sample = sample.Append(batch.Slice(row, row+1))
		}
	}
	return sample, nil
}
