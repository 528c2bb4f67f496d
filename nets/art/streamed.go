package art

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/stream"
)

// runStream is run for a stream. A row of its table is a pattern, and then its class or −1.
func (t *trainer) runStream(ctx context.Context) error {
	encoder, stride, classes, clamped := t.newEncoder(), t.stride(), t.common.Classes, 0
	table, err := stream.NewTable(t.data.Survey, stride+1, t.count, func(ctx context.Context, to []int32, batch nets.Data, first int) ([]int32, error) {
		rows, labels := seeded.Sequence(batch.Rows), slices.Repeat([]int32{-1}, batch.Rows)
		copy(labels, labelset.Indices(classes, batch.Labels))
		if t.config.Supervised {
			rows = labelset.Labelled(batch.Labels)
		}
		if first == 0 {
			clamped = 0
		}
		patterns, count, err := encoder.encode(ctx, batch.Matrix, len(rows), model.Among(rows))
		for i := 0; i < len(rows) && err == nil; i++ {
			to = append(append(to, patterns[i*stride:][:stride]...), labels[rows[i]])
		}
		clamped += count
		return to, err
	})
	if err != nil {
		return err
	}
	defer table.Close()
	for err == nil && t.done < t.schedule.Epochs*t.count {
		t.report = Report{}
		err = t.streamEpoch(ctx, table)
	}
	t.report.Clamped = clamped
	return err
}

func (t *trainer) streamEpoch(ctx context.Context, table *stream.Table[int32]) error {
	var patterns, labels []int32
	skip := t.done % t.count // the rows before a checkpoint
	present := func(values []int32, count int, rowAt func(int) int) error {
		for first := min(skip, count); first < count; first += t.batchRows() {
			patterns, labels = patterns[:0], labels[:0]
			for i := first; i < min(count, first+t.batchRows()); i++ {
				row := values[rowAt(i)*table.Width:][:table.Width]
				patterns, labels = append(patterns, row[:len(row)-1]...), append(labels, row[len(row)-1])
			}
			if err := t.learn(ctx, patterns, labels); err != nil {
				return err
			}
		}
		skip = max(0, skip-count)
		return nil
	}
	if !t.schedule.Shuffle {
		return table.Each(ctx, func(_ int, values []int32) error { return present(values, len(values)/table.Width, model.From(0)) })
	}
	return table.Shuffled(ctx, t.schedule.Seed, t.epochs, 1, func(w stream.Window[int32]) error {
		return present(w.Values, len(w.Order), func(i int) int { return int(w.Order[i]) })
	})
}
