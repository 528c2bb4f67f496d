package auto

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// These wrap the kernels that can move. Each says what work a call is.

// answering is the work of one call on some rows, each of which takes some operations.
func answering(rows, features, operationsEach int) Work {
	return Work{Operations: float64(rows) * float64(operationsEach), Waits: 1, Bytes: 4 * float64(rows) * float64(features)}
}

type index struct {
	*movable[kernel.Index]
	rows kernel.Rows
}

func (d *device) NewIndex(rows kernel.Rows, metric kernel.Metric) (kernel.Index, error) {
	m, err := place(d, func(on kernel.Backend) (kernel.Index, error) { return on.NewIndex(rows, metric) })
	return index{m, rows}, err
}

func (ix index) Nearest(ctx context.Context, queries kernel.Input[float32], k int, found []kernel.Neighbor) error {
	work := answering(len(found)/k, ix.rows.Features, 3*len(ix.rows.Values))
	return ix.run(work, queries.Scaled, func(on kernel.Index) error { return on.Nearest(ctx, queries, k, found) })
}

type parzen struct {
	*movable[kernel.Parzen]
	rows kernel.Rows
}

func (d *device) NewParzen(rows kernel.Rows, counts []int) (kernel.Parzen, error) {
	m, err := place(d, func(on kernel.Backend) (kernel.Parzen, error) { return on.NewParzen(rows, counts) })
	return parzen{m, rows}, err
}

func (d *device) NewParzenRegression(rows kernel.Rows, targets [][]float32) (kernel.Parzen, error) {
	m, err := place(d, func(on kernel.Backend) (kernel.Parzen, error) { return on.NewParzenRegression(rows, targets) })
	return parzen{m, rows}, err
}

func (p parzen) Estimate(ctx context.Context, queries kernel.Input[float32], gaussian kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	work := answering(len(densities), p.rows.Features, 3*len(p.rows.Values))
	return p.run(work, queries.Scaled, func(on kernel.Parzen) error { return on.Estimate(ctx, queries, gaussian, shares, densities) })
}

type mlp struct {
	*movable[kernel.MLP]
	layers  kernel.Layers
	weights int
}

func (d *device) NewMLP(layers kernel.Layers, weights []float32) (kernel.MLP, error) {
	m, err := place(d, func(on kernel.Backend) (kernel.MLP, error) { return on.NewMLP(layers, weights) })
	return mlp{m, layers, len(weights)}, err
}

func (m mlp) Predict(ctx context.Context, patterns kernel.Input[float32], probabilities []float32, pending *kernel.Pending) error {
	work := answering(len(probabilities)/m.layers.Results(), m.layers.Features(), 2*m.weights)
	return m.run(work, patterns.Scaled, func(on kernel.MLP) error { return on.Predict(ctx, patterns, probabilities, pending) })
}

type artClassifier struct {
	*movable[kernel.ARTClassifier]
	features, categories int
}

func (d *device) NewARTClassifier(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	m, err := place(d, func(on kernel.Backend) (kernel.ARTClassifier, error) { return on.NewARTClassifier(config, boxes) })
	return artClassifier{m, config.Features, boxes.Len()}, err
}

func (c artClassifier) Classify(ctx context.Context, patterns kernel.Input[int32], matches []kernel.Match, pending *kernel.Pending) error {
	work := answering(len(matches), c.features, 4*c.features*c.categories)
	return c.run(work, patterns.Scaled, func(on kernel.ARTClassifier) error { return on.Classify(ctx, patterns, matches, pending) })
}

// artLearner goes by the categories that it has so far, which no estimate could foresee. Its arithmetic is exact, so a move changes no result.
type artLearner struct {
	*movable[kernel.ARTLearner]
	features, categories int
}

func (d *device) NewARTLearner(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTLearner, error) {
	m, err := place(d, func(on kernel.Backend) (kernel.ARTLearner, error) { return on.NewARTLearner(config, boxes) })
	m.open = func(on kernel.Backend) (kernel.ARTLearner, error) {
		learned, err := m.kernel.Boxes()
		if err != nil {
			return nil, err
		}
		return on.NewARTLearner(config, learned)
	}
	return &artLearner{m, config.Features, boxes.Len()}, err
}

func (l *artLearner) Learn(ctx context.Context, patterns kernel.Input[int32], labels, winners []int32) error {
	work := answering(len(winners), l.features, 4*l.features*l.categories)
	work.Steps = float64(len(winners)) // one workgroup learns the patterns in order
	err := l.run(work, patterns.Scaled, func(on kernel.ARTLearner) error { return on.Learn(ctx, patterns, labels, winners) })
	if err == nil && len(winners) > 0 {
		l.categories = max(l.categories, int(slices.Max(winners))+1)
	}
	return err
}

func (l *artLearner) Search(ctx context.Context, patterns []int32, maxSpan int32, matches []kernel.Match) error {
	return l.run(Work{}, nil, func(on kernel.ARTLearner) error { return on.Search(ctx, patterns, maxSpan, matches) })
}

func (l *artLearner) Boxes() (kernel.Boxes, error) { return l.kernel.Boxes() }

// som moves to the GPU only to search. Training's size is known beforehand.
type som struct {
	*movable[kernel.SOM]
	config kernel.SOMConfig
	gaps   bool
}

func (d *device) NewSOM(config kernel.SOMConfig, weights []float32) (kernel.SOM, error) {
	m, err := place(d, func(on kernel.Backend) (kernel.SOM, error) { return on.NewSOM(config, weights) })
	s := &som{movable: m, config: config}
	m.open = func(on kernel.Backend) (kernel.SOM, error) {
		learned, err := s.Weights()
		if err != nil {
			return nil, err
		}
		opened, err := on.NewSOM(config, learned)
		if err == nil {
			opened.SetGaps(s.gaps)
		}
		return opened, err
	}
	return s, err
}

func (s *som) SetGaps(gaps bool) {
	s.gaps = gaps
	s.kernel.SetGaps(gaps)
}

func (s *som) Search(ctx context.Context, patterns kernel.Input[float32], winnersOnly bool, found []kernel.Nearest) error {
	work := answering(len(found), s.config.Features, 3*s.config.Features*s.config.Units())
	return s.run(work, patterns.Scaled, func(on kernel.SOM) error { return on.Search(ctx, patterns, winnersOnly, found) })
}

func (s *som) Online(ctx context.Context, patterns kernel.Input[float32], steps []kernel.SOMStep) error {
	return s.run(Work{}, patterns.Scaled, func(on kernel.SOM) error { return on.Online(ctx, patterns, steps) })
}

func (s *som) Batch(ctx context.Context, patterns kernel.Input[float32], radii []float64, done func() error) error {
	return s.run(Work{}, patterns.Scaled, func(on kernel.SOM) error { return on.Batch(ctx, patterns, radii, done) })
}

func (s *som) AddSums(ctx context.Context, patterns []float32, sums []float64) error {
	return s.run(Work{}, nil, func(on kernel.SOM) error { return on.AddSums(ctx, patterns, sums) })
}

func (s *som) Update(ctx context.Context, sums []float64, radius float64) error {
	return s.run(Work{}, nil, func(on kernel.SOM) error { return on.Update(ctx, sums, radius) })
}

func (s *som) Hits() ([]int, error)              { return s.kernel.Hits() }
func (s *som) Revisit(patterns int, bytes int64) { s.kernel.Revisit(patterns, bytes) }
func (s *som) Weights() ([]float32, error)       { return s.kernel.Weights() }

// vision moves to the GPU only with its nets. Features alone would take longer to bring back than to compute.
type vision struct {
	*movable[kernel.Vision]
	pixelOperations int
}

func (d *device) NewVision(nets *kernel.PixelNets) (kernel.Vision, error) {
	const windowOperations = 200
	m, err := place(d, func(on kernel.Backend) (kernel.Vision, error) { return on.NewVision(nets) })
	if nets == nil {
		return vision{m, 0}, err
	}
	return vision{m, windowOperations + 2*len(nets.Weights)}, err
}

func (v vision) Windows(ctx context.Context, frame kernel.Frame, from, to int, features []float32) error {
	return v.run(Work{}, nil, func(on kernel.Vision) error { return on.Windows(ctx, frame, from, to, features) })
}

func (v vision) BandWindows(ctx context.Context, patch kernel.Patch, features []float32) error {
	return v.run(Work{}, nil, func(on kernel.Vision) error { return on.BandWindows(ctx, patch, features) })
}

func (v vision) Classify(ctx context.Context, frame kernel.Frame, classes []kernel.PixelClass) error {
	const wordsMoved = 3 // a pixel up, and its class and confidence down
	return v.run(answering(len(classes), wordsMoved, v.pixelOperations), nil, func(on kernel.Vision) error { return on.Classify(ctx, frame, classes) })
}

func (v vision) Track(ctx context.Context, frame kernel.Frame, class, reach int) (spot kernel.Spot, _ error) {
	err := v.run(answering(frame.Width*frame.Height, 1, v.pixelOperations), nil, func(on kernel.Vision) (err error) {
		spot, err = on.Track(ctx, frame, class, reach)
		return err
	})
	return spot, err
}

func (v vision) Locate(ctx context.Context, levels kernel.Levels, reach int) (spot kernel.Spot, _ error) {
	err := v.run(Work{}, nil, func(on kernel.Vision) (err error) {
		spot, err = on.Locate(ctx, levels, reach)
		return err
	})
	return spot, err
}
