package model

import (
	"context"
	"iter"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/stream"
)

// classifyStream makes one pass over a stream. It has classify put each batch's answers in p, and leaves all of them there.
func classifyStream(ctx context.Context, source *nets.Stream, p *nets.Prediction, classify func(batch nets.Matrix) error) error {
	// A range loop would hand classify to the stream, and so move every caller's closure to the heap, stream or no stream.
	next, stop := iter.Pull2(source.Batches(ctx))
	defer stop()
	var all nets.Prediction
	for first := 0; ctx.Err() == nil; {
		batch, err, more := next()
		switch {
		case err != nil:
			return err
		case !more && first == 0: // p keeps the model's shape, with no rows
			return ctx.Err()
		case !more:
			*p = all
			return ctx.Err()
		case stream.IsEmpty(batch):
			continue
		}
		if err := classify(batch.Matrix); err != nil {
			return stream.InBatch(first, err)
		}
		Append(&all, *p)
		first += batch.Rows
	}
	return ctx.Err()
}
