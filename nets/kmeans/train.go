package kmeans

import (
	"cmp"
	"context"
	"errors"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/profile"
)

// Report tells how the start that was kept went.
type Report struct {
	// Inertia is the sum of the rows' squared distances from their centres, in scaled space.
	Inertia float64
	// Steps counts Lloyd's steps, and Converged says that the last moved no row, or was within the tolerance.
	Steps     int
	Converged bool
	// Silhouettes has the score of each number of clusters that [AutoClusters] tried.
	Silhouettes map[int]float64
	// Winners has the cluster of each of this rank's rows, if the schedule asks for that.
	Winners []int32
}

// Train finds the centres of data. Labels only name the clusters.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	in, common, err := model.Begin(ctx, device, data, config, kind, &config.Scale, nets.Standard)
	err = cmp.Or(err, common.RefuseTargets())
	switch {
	case err != nil:
		return nil, Report{}, err
	case config.Clusters > in.Len():
		return nil, Report{}, invalid.Errorf("%d clusters for %d rows: want no more clusters than rows", config.Clusters, in.Len())
	case config.Clusters > codebook.MaxWeights/kernel.Stride(data.Cols):
		return nil, Report{}, invalid.Errorf("%d clusters with %d features pass the limit of %d weights", config.Clusters, data.Cols, codebook.MaxWeights)
	}
	centres := codebook.Codebook{Common: common}
	if config.InitWeights.Values != nil {
		if centres.Weights, err = centres.Given(ctx, config.InitWeights, config.InitUnscaled); err != nil {
			return nil, Report{}, err
		}
	}
	return train(ctx, centres, in, config)
}

// Resume returns the model that results from Lloyd's steps on data, from m's centres. Start config from
// [Model.Config]: the number of clusters and the scaling cannot change. Labels add to m's.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	config.Restarts = 1
	in, err := m.centres.BeginResume(ctx, device, data, config, &config.Scale)
	if config.Clusters == AutoClusters {
		config.Clusters = m.Len()
	}
	if config.Clusters != m.Len() {
		err = errors.Join(err, invalid.Errorf("a resumed model keeps its %d clusters", m.Len()))
	}
	if err != nil {
		return nil, Report{}, err
	}
	return train(ctx, m.centres.Continued(), in, config)
}

// trainer builds a model.
type trainer struct {
	*Model
	backend     kernel.Backend
	rows        codebook.Rows
	checkpoints *model.Checkpoints
	onTrial     bool      // its rows are a scaled sample, on which a number of clusters is tried
	rowWeights  []float64 // nil if all rows count alike
	// negligibleMove is the sum of the centres' squared moves that ends a run.
	negligibleMove float64
}

// train starts from the centres' weights, if they have some.
func train(ctx context.Context, centres codebook.Codebook, data model.Input, config Config) (_ *Model, _ Report, err error) {
	t := trainer{Model: &Model{centres: centres, config: config}, backend: data.Backend, rowWeights: config.RowWeights}
	t.config.InitWeights, t.config.InitUnscaled, t.config.RowWeights, t.config.Schedule = nets.Matrix{}, false, nil, model.StoredSchedule(config.Schedule)
	t.rows, err = t.centres.Take(ctx, data, kernel.Euclidean)
	t.rows.ListWinners = config.ListWinners
	err = cmp.Or(err, model.CheckRowWeights(t.rowWeights, *data.Data))
	if err == nil && config.Tolerance > 0 {
		t.negligibleMove, err = t.rows.MeanVariance(ctx)
		t.negligibleMove *= config.Tolerance
	}
	if err != nil {
		return nil, Report{}, err
	}
	first, scores := centres.Weights, map[int]float64(nil)
	if config.Clusters == AutoClusters {
		first, scores, err = t.chooseClusters(ctx)
		if err != nil {
			return nil, Report{}, err
		}
		t.config.Clusters = first.Rows
	}
	t.centres.Hits = make([]int64, t.config.Clusters)
	var done int
	t.checkpoints, done, err = t.centres.StartRun(data, config.Schedule, t.config)
	if err != nil {
		return nil, Report{}, err
	}
	best, err := t.bestRun(ctx, first, done/data.Len())
	if err != nil {
		return nil, Report{}, err
	}
	t.centres.Weights, best.Silhouettes = best.weights, scores
	t.centres.Sums, err = best.sums.OverRanks(t.rows.Ranks)
	if err == nil {
		err = t.centres.Count(ctx, t.backend, kernel.Euclidean, *best.tally)
	}
	if err != nil {
		return nil, Report{}, err
	}
	return t.Model, best.Report, nil
}

// bestRun returns the run that ends with the lowest inertia. The first starts from the given centres, if there are any, with some steps done already.
func (t *trainer) bestRun(ctx context.Context, first model.Patterns, steps int) (best *run, err error) {
	var start func(restart int) (model.Patterns, error)
	if first.Rows == 0 || t.config.Restarts > 1 {
		start, err = t.starter(ctx)
		if err != nil {
			return nil, err
		}
	}
	for restart := range t.config.Restarts {
		r := &run{trainer: t, restart: restart, Report: Report{Steps: steps}, weights: first}
		if !t.onTrial {
			r.sums = profile.New(t.config.Clusters, t.rows.Features)
		}
		if restart > 0 || first.Rows == 0 {
			r.weights, err = start(restart)
		}
		if err == nil {
			err = r.finish(ctx)
		}
		if err != nil {
			return nil, err
		}
		if best == nil || r.Inertia < best.Inertia {
			best = r
		}
	}
	return best, nil
}
