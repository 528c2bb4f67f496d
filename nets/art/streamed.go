package art

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/stream"
)

// runStream is run for a stream. A row of its table is a pattern, and then its class or −1.
func (t *trainer) runStream(ctx context.Context, survey *stream.Survey) error {
	width, clamped := t.stride()+1, 0
	patterns := scaler.Buffer[int32]{Scaler: t.newScaler(width)}
	table, err := stream.NewTable(survey, width, t.count, func(ctx context.Context, to []int32, batch nets.Data, first int) ([]int32, error) {
		rows, classes := t.presented(batch)
		to, patterns.Values = stream.Extend(to, len(rows)*width)
		err := patterns.FromHost(ctx, model.View(batch.Matrix), scaler.RowList(rows))
		for i, row := range rows {
			patterns.Values[(i+1)*width-1] = classOf(classes, row)
		}
		if first == 0 {
			clamped = 0
		}
		clamped += patterns.Clamped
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
			if err := t.learn(ctx, kernel.OnHost(patterns), labels); err != nil {
				return err
			}
		}
		skip = max(0, skip-count)
		return nil
	}
	if !t.schedule.Shuffle {
		return table.Each(ctx, func(_ int, values []int32) error {
			return present(values, len(values)/table.Width, func(i int) int { return i })
		})
	}
	return table.Shuffled(ctx, t.schedule.Seed, t.epochs, 1, func(w stream.ShuffleBuffer[int32]) error {
		return present(w.Values, len(w.Order), func(i int) int { return int(w.Order[i]) })
	})
}
