package kmeans

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/profile"
)

// run is Lloyd's steps from one start. A step is a batch map's epoch, with a radius of 0.
type run struct {
	*trainer
	Report
	restart int
	weights model.Patterns
	tally   *codebook.Tally // at the end
	sums    *profile.Sums   // of this rank's rows, at the end; nil if they are not wanted
}

// errStop ends the kernel's epochs early.
var errStop = errors.New("stop")

func (r *run) finish(ctx context.Context) (err error) {
	if r.rowWeights != nil {
		return r.finishWeighted(ctx)
	}
	for r.tally == nil && err == nil {
		err = r.advance(ctx)
	}
	return err
}

// finishWeighted takes one step at a time. The device finds each row's centre, and the host adds up the weighted rows.
func (r *run) finishWeighted(ctx context.Context) error {
	for {
		step, err := r.rows.WeightedMeans(ctx, r.backend, r.weights, r.rowWeights)
		if err != nil {
			return err
		}
		if r.Converged || r.Steps >= r.config.Epochs {
			err := r.advance(ctx) // which now only tallies the rows
			r.Inertia = step.Squares
			return err
		}
		if _, err := r.endStep(ctx, step.Means, step.Hits); err != nil {
			return err
		}
	}
}

func squared(nearest kernel.Nearest) float64 {
	return float64(nearest.Distance) * float64(nearest.Distance)
}

// advance takes steps to the end, and then sets the tally; or until a centre has been moved, which the device must then be given.
func (r *run) advance(ctx context.Context) error {
	config := codebook.NoNeighborhood(r.weights.Rows, r.weights.Features, kernel.Euclidean)
	resident, err := codebook.Open(r.backend, config, r.weights, r.rows)
	if err != nil {
		return err
	}
	defer resident.Close()
	relocated, steps := false, max(0, r.config.Epochs-r.Steps)
	if r.Converged {
		steps = 0
	}
	err = r.rows.Batch(ctx, resident, config, make([]float64, steps), func(countHits codebook.Hits) error {
		means, meansErr := resident.Weights()
		hits, err := countHits()
		if err := cmp.Or(meansErr, err); err != nil {
			return err
		}
		relocated, err = r.endStep(ctx, means, hits)
		if err == nil && (relocated || r.Converged) {
			return errStop
		}
		return err
	})
	if err != nil && !errors.Is(err, errStop) {
		return err
	}
	if relocated {
		return nil
	}
	tally, err := r.centres.Tally(ctx, resident, config, r.rows, true, r.sums)
	r.tally, r.Inertia, r.Winners = &tally, tally.Squares, tally.Winners
	return err
}

// endStep moves the centres to their rows' means.
func (r *run) endStep(ctx context.Context, means []float32, hits []int) (relocated bool, err error) {
	before := r.weights
	r.weights.Values = means
	if slices.Contains(hits, 0) {
		relocated, err = r.relocate(ctx, before, hits)
	}
	if err != nil {
		return false, err
	}
	// The same rows give the same bits, so centres stand still exactly when no row moves.
	moved, err := ranks.Any(r.rows.Ranks, squaredDistance(before.Values, means) > r.negligibleMove)
	r.Steps, r.Converged = r.Steps+1, !moved
	if err != nil || r.Converged {
		return relocated, err
	}
	perStep := min(r.rows.Len, math.MaxInt/r.config.Restarts/r.config.Epochs) // so that the total fits a 32-bit int
	perRun := r.config.Epochs * perStep
	progress := nets.Progress{Done: r.restart*perRun + r.Steps*perStep, Total: r.config.Restarts * perRun}
	return relocated, r.checkpoints.Pause(progress, func(unfinished *model.Unfinished) (nets.Model, error) {
		r.centres.Weights = r.weights
		return &Model{centres: r.centres.Checkpoint(r.weights.Values, unfinished), config: r.config}, nil
	})
}

// relocate gives each empty cluster one of the rows that were furthest from their centres before the step.
// It takes neither a row that lay on its centre nor a cluster's last.
func (r *run) relocate(ctx context.Context, before model.Patterns, hits []int) (relocated bool, _ error) {
	far, err := r.furthest(codebook.Nearest(ctx, r.backend, kernel.Euclidean, before, r.rows), len(hits))
	if err != nil {
		return false, err
	}
	var empty []int
	for cluster, count := range hits {
		if count == 0 {
			empty = append(empty, cluster)
		}
	}
	numbers := make([]int, len(far))
	for i, row := range far {
		numbers[i] = row.Row
	}
	farRows, err := r.rows.Fetch(ctx, numbers)
	if err != nil {
		return false, err
	}
	for i, row := range far {
		from := int(row.Unit)
		if len(empty) == 0 || hits[from] == 1 {
			continue
		}
		hits[from]--
		old, moved := r.weights.Row(from), r.weights.Row(empty[0])
		copy(moved, old) // for the row's gaps
		for j, v := range farRows.Row(i) {
			if v != kernel.Gap {
				moved[j], old[j] = v, old[j]+(old[j]-v)/float32(hits[from])
			}
		}
		empty, relocated = empty[1:], true
	}
	return relocated, nil
}

// farRow is a row with its centre.
type farRow struct {
	Row int
	kernel.Nearest
}

// furthest lists up to n rows that are off their centres, the furthest first.
func (r *run) furthest(each codebook.EachWinner, n int) (rows []farRow, err error) {
	var least float32
	prune := func() {
		slices.SortStableFunc(rows, func(a, b farRow) int { return cmp.Compare(b.Distance, a.Distance) })
		rows = rows[:min(n, len(rows))]
	}
	if err := each(func(first int, found []kernel.Nearest) {
		for i, nearest := range found {
			if nearest.Distance > least && (r.rowWeights == nil || r.rowWeights[first+i] > 0) {
				rows = append(rows, farRow{first + i, nearest})
			}
			if len(rows) == 2*n {
				prune()
				least = rows[n-1].Distance
			}
		}
	}); err != nil {
		return nil, err
	}
	rows, err = ranks.Concat(r.rows.Ranks, rows)
	prune()
	return rows, err
}
