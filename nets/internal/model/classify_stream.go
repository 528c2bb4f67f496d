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
		appendPrediction(&all, p)
		first += batch.Rows
	}
	return ctx.Err()
}

// appendPrediction adds the answers for more rows.
func appendPrediction(p, more *nets.Prediction) {
	p.Winners, p.Scores = append(p.Winners, more.Winners...), append(p.Scores, more.Scores...)
	p.Classes, p.Clusters = append(p.Classes, more.Classes...), append(p.Clusters, more.Clusters...)
	p.Probabilities, p.Values = p.Probabilities.Append(more.Probabilities), Columns(p.Values).Append(more.Values)
	p.LogDensities, p.Anomalies = append(p.LogDensities, more.LogDensities...), append(p.Anomalies, more.Anomalies...)
	p.Neighbors, p.NeighborDistances = append(p.Neighbors, more.Neighbors...), append(p.NeighborDistances, more.NeighborDistances...)
	p.TopographicErrors, p.Clamped = append(p.TopographicErrors, more.TopographicErrors...), p.Clamped+more.Clamped
}
