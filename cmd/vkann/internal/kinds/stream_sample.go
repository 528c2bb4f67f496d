package kinds

import (
	"context"

	"github.com/vkann/vkann/nets"
)

// sampleOf takes evenly spaced rows of a stream. It halves them whenever it has too many.
func sampleOf(ctx context.Context, data nets.Data) (nets.Data, error) {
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
			appendRow(&sample, batch, row)
		}
	}
	return sample, nil
}

func appendRow(to *nets.Data, from nets.Data, row int) {
	for j, remainders := range from.Remainders {
		if to.Remainders == nil {
			to.Remainders = map[int][]float64{}
		}
		to.Remainders[j] = append(append(to.Remainders[j], make([]float64, to.Rows-len(to.Remainders[j]))...), remainders[row])
	}
	to.Rows, to.Values = to.Rows+1, append(to.Values, from.Row(row)...)
	for j, remainders := range to.Remainders {
		to.Remainders[j] = append(remainders, make([]float64, to.Rows-len(remainders))...)
	}
	if from.Labels != nil {
		to.Labels = append(to.Labels, from.Labels[row])
	}
	for t, column := range from.Targets {
		if t == len(to.Targets) {
			to.Targets = append(to.Targets, nil)
		}
		to.Targets[t] = append(to.Targets[t], column[row])
	}
}
