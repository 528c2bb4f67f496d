package report

import (
	"context"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/classmap"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/profile"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/validate"
)

// Input is what a model did with some data. It takes the rows a batch at a time, in bounded memory.
type Input struct {
	// Extras are those that the predictions must have.
	Extras models.Extras
	// Measures is set by [Input.Finish].
	Measures metrics.Measures
	// Importance may be nil. NoImportance then tells the reader why, unless it is empty.
	Importance   *validate.Importances
	NoImportance string
	// Warnings stand beside the measures.
	Warnings []string

	names, files []string
	legend       models.Legend
	evaluation   *classmap.Evaluation
	// hits counts the rows by winner, and grouped by the legend's grouping if it has one.
	hits, grouped map[int]int
	labels        map[int]map[string]int // of each unit of a map
	sums          *profile.Sums          // of each group, unless the model has the means of its own rows

	maps        *classMaps   // nil if the model makes none
	populations *populations // nil but for cells
	densities
}

// answered is a batch with its prediction.
type answered struct {
	dataset.Batch
	nets.Prediction
}

// Measure runs a model over data, and measures the importance of its columns if that is quick. Name is what the page calls the data.
func Measure(ctx context.Context, device *nets.Device, m nets.Predictor, data nets.Data, name string) (*Input, error) {
	in, err := NewInput(m, []string{name}, []string{name}, classmap.Config{})
	if err != nil {
		return nil, err
	}
	sample := validate.NewQuickSample(m)
	err = models.EachPrediction(ctx, device, m, data, in.Extras, func(rows nets.Data, p nets.Prediction) error {
		if sample != nil {
			sample.Add(rows)
		}
		return in.Add(dataset.Batch{Matrix: rows.Matrix, Labels: rows.Labels, Targets: rows.Targets, IDs: rows.IDs}, p)
	})
	if err == nil {
		err = in.finishWith(ctx, device, sample)
	}
	if err != nil {
		return nil, err
	}
	return in, nil
}

// finishWith also measures the importance of the columns on a sample, unless that is nil.
func (in *Input) finishWith(ctx context.Context, device *nets.Device, sample *validate.Sample) error {
	_, err := in.Finish(ctx, device)
	if err == nil && sample != nil {
		in.Importance, err = sample.Importance(ctx, device, nil)
	} else {
		in.NoImportance = "It was left out, since shuffling the columns would be slow with this model."
	}
	return err
}

// NewInput prepares for batches from a [dataset.Reader]. Names are the inputs as the user gave them, and files are the reader's.
// The page shows the maps of pictures and scenes, with the config's sieve and areas, so those are read with every pixel.
func NewInput(m nets.Predictor, names, files []string, config classmap.Config) (_ *Input, err error) {
	description := models.Describe(m)
	legend := description.Legend
	in := &Input{
		names: names, files: files, legend: legend,
		hits: map[int]int{}, grouped: map[int]int{}, labels: map[int]map[string]int{},
	}
	in.Extras = description.MeasuredExtras()
	in.Extras.LeaveOneOut = true // for the most unusual rows
	if description.Groups != nil && !legend.ByClass {
		if g := description.Groups(); g.Means == nil {
			in.sums = profile.New(len(g.Counts), g.Centres.Cols)
		}
	}
	if legend.MakesMap() {
		in.maps = newClassMaps(legend, config.Sieve)
		config.Show = in.maps.paint
	}
	if m.Schema().Cytometry != nil && hasPopulations(m) {
		in.populations, err = newPopulations(m, files)
	}
	if err == nil {
		in.evaluation, err = classmap.NewEvaluation(m, config)
	}
	if err != nil {
		return nil, err
	}
	return in, nil
}

// Close frees what a failure before [Input.Finish] has left in a sieve. Its error is nil.
func (in *Input) Close() error { return in.evaluation.Close() }

// Finish follows the last batch.
func (in *Input) Finish(ctx context.Context, device *nets.Device) (_ metrics.Measures, err error) {
	in.Measures, err = in.evaluation.Measures(ctx, device)
	if err == nil && in.populations != nil {
		err = in.populations.finish(ctx)
	}
	return in.Measures, err
}

// Add takes the next batch.
func (in *Input) Add(batch dataset.Batch, p nets.Prediction) error {
	if err := in.evaluation.Add(batch, p); err != nil {
		return err
	}
	if in.populations != nil {
		if err := in.populations.add(context.Background(), batch, p); err != nil { // which is brief
			return err
		}
	}
	if in.legend.Scoring == metrics.Probability && in.legend.Grouping == nil { // what follows is for clusters, units and densities
		return nil
	}
	part := answered{batch, p}
	groups := part.Winners
	if g := in.legend.Grouping; g != nil {
		groups = g.Of(part.Prediction)
	}
	in.sums.AddRows(batch.Matrix, groups)
	for _, group := range groups {
		in.grouped[int(group)]++
	}
	for i, winner := range part.Winners {
		in.hits[int(winner)]++
		if in.legend.OnLattice && part.Labels != nil && part.Labels[i] != "" {
			if in.labels[int(winner)] == nil {
				in.labels[int(winner)] = map[string]int{}
			}
			in.labels[int(winner)][part.Labels[i]]++
		}
	}
	if in.legend.Scoring == metrics.LogDensity || part.Anomalies != nil {
		in.addDensities(part)
	}
	return nil
}
