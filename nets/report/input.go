package report

import (
	"context"
	"image"
	"image/color"

	"github.com/vkann/vkann/nets"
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
	evaluation   *metrics.Evaluation
	// hits counts the rows by winner, and grouped by the legend's grouping if it has one.
	hits, grouped map[int]int
	labels        map[int]map[string]int // of each unit of a map
	sums          *profile.Sums          // of each group, unless the model has the means of its own rows

	palette  []color.NRGBA // of the groups; nil if they make no picture
	segments []segment
	shrunk   bool
	densities
}

// answered is a batch with its prediction.
type answered struct {
	dataset.Batch
	nets.Prediction
}

// segment is a picture's class map, at a smaller size.
type segment struct {
	file    int
	picture *image.NRGBA
}

const mostSegmented, longestSide = 4, 640

// Measure runs a model over data, and measures the importance of its columns if that is quick. Name is what the page calls the data.
func Measure(ctx context.Context, device *nets.Device, m nets.Predictor, data nets.Data, name string) (*Input, error) {
	in, sample := NewInput(m, []string{name}, []string{name}), validate.NewQuickSample(m)
	err := models.EachPrediction(ctx, device, m, data, in.Extras, func(rows nets.Data, p nets.Prediction) error {
		if sample != nil {
			sample.Add(rows)
		}
		return in.Add(dataset.Batch{Matrix: rows.Matrix, Labels: rows.Labels, Targets: rows.Targets, IDs: rows.IDs}, p)
	})
	if err == nil {
		_, err = in.Finish(ctx, device)
	}
	if err == nil && sample != nil {
		in.Importance, err = sample.Importance(ctx, device, nil)
	} else {
		in.NoImportance = "It was left out, since shuffling the columns would be slow with this model."
	}
	if err != nil {
		return nil, err
	}
	return in, nil
}

// NewInput prepares for batches from a [dataset.Reader]. Names are the inputs as the user gave them, and files are the reader's.
func NewInput(m nets.Predictor, names, files []string) *Input {
	description := models.Describe(m)
	legend := description.Legend
	in := &Input{
		names: names, files: files, legend: legend, evaluation: metrics.NewEvaluation(m, legend.Output),
		hits: map[int]int{}, grouped: map[int]int{}, labels: map[int]map[string]int{},
	}
	in.Extras = description.MeasuredExtras()
	in.Extras.LeaveOneOut = true // for the most unusual rows
	if description.Groups != nil && !legend.ByClass {
		if g := description.Groups(); g.Means == nil {
			in.sums = profile.New(len(g.Counts), g.Centres.Cols)
		}
	}
	// A classifier's pixels make no picture, since it is run on the labelled ones alone.
	if g := legend.Grouping; g != nil && g.Legend != nil {
		in.palette = g.Legend.Colors()
	} else if legend.Groups != nil {
		in.palette = legend.Colors()
	}
	return in
}

// Finish follows the last batch.
func (in *Input) Finish(ctx context.Context, device *nets.Device) (_ metrics.Measures, err error) {
	in.Measures, err = in.evaluation.Measures(ctx, device)
	return in.Measures, err
}

// Add takes the next batch.
func (in *Input) Add(batch dataset.Batch, p nets.Prediction) error {
	if err := in.evaluation.Add(nets.Data{Matrix: batch.Matrix, Labels: batch.Labels, Targets: batch.Targets}, p); err != nil {
		return err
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
	if in.palette != nil && !part.Window.Empty() && part.File < mostSegmented {
		in.paint(part, groups)
	}
	return nil
}

// eachPresent calls use for each row that has data, with its place among all the batch's rows and its index in the prediction.
func eachPresent(part answered, use func(place, row int)) {
	for place, row := 0, 0; row < part.Rows; place++ {
		if part.Absent == nil || !part.Absent[place] {
			use(place, row)
			row++
		}
	}
}

func (in *Input) paint(part answered, groups []int32) {
	every := (max(part.Width, part.Height) + longestSide - 1) / longestSide
	in.shrunk = in.shrunk || every > 1
	if in.segments == nil || in.segments[len(in.segments)-1].file != part.File {
		in.segments = append(in.segments, segment{part.File, image.NewNRGBA(image.Rect(0, 0, (part.Width+every-1)/every, (part.Height+every-1)/every))})
	}
	picture, window := in.segments[len(in.segments)-1].picture, part.Window
	eachPresent(part, func(place, row int) {
		if x, y := window.Min.X+place%window.Dx(), window.Min.Y+place/window.Dx(); x%every == 0 && y%every == 0 {
			colour := color.NRGBA{A: 255}
			if groups[row] >= 0 {
				colour = in.palette[groups[row]]
			}
			picture.SetNRGBA(x/every, y/every, colour)
		}
	})
}
