package kmeans

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/silhouette"
)

// leastTrialRestarts keeps a poor start from making the right number of clusters look wrong.
const leastTrialRestarts = 10

// chooseClusters runs k-means on a sample of the rows for each number of clusters. It returns the centres that have the best
// mean silhouette, and every number's score.
func (t *trainer) chooseClusters(ctx context.Context) (_ model.Patterns, scores map[int]float64, _ error) {
	rows, err := t.rows.Sample(ctx, silhouette.MostRows, t.config.Seed)
	if err != nil {
		return model.Patterns{}, nil, err
	}
	trial := t.newTrial(rows)
	centres, clusterings := map[int]model.Patterns{}, map[int][]int32{}
	for count := 1; count <= min(codebook.MostAutoClusters, max(1, rows.Rows-1)); count++ { // a silhouette needs a cluster of two rows
		trial.config.Clusters = count
		best, err := trial.bestRun(ctx, model.Patterns{}, 0)
		if err != nil {
			return model.Patterns{}, nil, err
		}
		if count > 1 && slices.Contains(best.tally.Hits, 0) { // there are no more distinct rows
			break
		}
		centres[count] = best.weights
		keep := func(_ int, found []kernel.Nearest) {
			clusterings[count] = append(clusterings[count], codebook.Winners(found)...)
		}
		if err := codebook.Nearest(ctx, t.backend, kernel.Euclidean, best.weights, trial.rows)(keep); err != nil {
			return model.Patterns{}, nil, err
		}
	}
	delete(clusterings, 1)
	scores, err = codebook.Silhouettes(ctx, t.backend, rows, clusterings)
	if err != nil {
		return model.Patterns{}, nil, err
	}
	count, err := codebook.BestCount(t.rows.Ranks, scores)
	return centres[count], scores, err
}

// newTrial returns a trainer for a sample, which reports no progress and writes no checkpoints.
func (t *trainer) newTrial(rows model.Patterns) *trainer {
	trial := &trainer{Model: &Model{config: t.config}, backend: t.backend, rows: codebook.RowsOf(rows), checkpoints: new(model.Checkpoints), onTrial: true}
	trial.negligibleMove = t.negligibleMove
	trial.config.Restarts, trial.rows.Gaps = max(leastTrialRestarts, t.config.Restarts), t.rows.Gaps
	return trial
}
