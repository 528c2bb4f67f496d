package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/frames"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/classmap"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/validate"
	"github.com/vkann/vkann/nets/vision"
)

// prediction is what `classify`, `eval`, `plot` and `report` share: a model, run over inputs.
type prediction struct {
	*app
	cmd               *cobra.Command
	input             inputFlags
	modelPath, device string
	vigilance         float64
	threshold         string
	score             metrics.Measure
	legend            legendFile
	maps              classmap.Config

	model         nets.Predictor
	description   *models.Description
	extras        models.Extras
	inputs, files []string // as given, and with folders listed
	stack         []string // the files of the one input, if they are its bands
	reading       dataset.Options
	needsPlace    bool             // for a GeoTIFF
	leftOut       *dataset.LeftOut // once the inputs have been read

	// sample gathers rows in the one pass over the inputs, if their importance is wanted. That is measured at the end of the pass.
	sample     *validate.Sample
	importance *validate.Importances
	// afterPass, if set, follows the last part, while the device is still open.
	afterPass func(*nets.Device) error
}

func (a *app) newPrediction(cmd *cobra.Command) *prediction {
	p := &prediction{app: a, cmd: cmd}
	cmd.Args, cmd.Flags().SortFlags = needInputs, false
	addModelFlag(cmd, &p.modelPath)
	cmd.Flags().Float64Var(&p.vigilance, "vigilance", 0, "in place of the model's; 0 always gives the nearest category")
	cmd.Flags().StringVar(&p.threshold, "threshold", "", models.ThresholdHelp+" (default: the model's, or the likelier class)")
	p.input.addLabels(cmd)
	p.input.add(cmd)
	addDeviceFlag(cmd, &p.device)
	return p
}

// passOverResult keeps an earlier result in an input folder from being read as a part of its table. It comes before open.
func (p *prediction) passOverResult(output string, inputs []string) {
	isFolder := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}
	if slices.ContainsFunc(inputs, isFolder) && p.outputs.HasResult(output) {
		p.input.options.Except = []string{output}
	}
}

// open loads the model and lists the inputs.
func (p *prediction) open(inputs []string, wantLabels bool) error {
	if !(p.vigilance >= 0 && p.vigilance <= 1) {
		return usage.Errorf("--vigilance %g: want 0 to 1", p.vigilance)
	}
	options, err := p.readingOptions(&p.input)
	if err != nil {
		return err
	}
	if p.model == nil {
		p.model, err = p.loadModel(p.modelPath)
		if err != nil {
			return err
		}
	}
	if err := cmp.Or(p.applyVigilance(), p.applyThreshold(), p.readLegend(p.cmd.Context(), &p.legend, options)); err != nil {
		return err
	}
	p.model, err = p.legend.applyTo(p.model)
	if err != nil {
		return err
	}
	if err := p.maps.Check(p.model); err != nil {
		return usage.Mark(err)
	}
	if p.maps.Sieve > 1 {
		if err := gdal.Load(); err != nil {
			return fmt.Errorf("--sieve is GDAL's, and %w", err)
		}
	}
	p.description = models.Describe(p.model)
	if options.Missing == dataset.Keep && !p.description.Kind.KeepsGaps {
		return usage.Mark(p.description.Kind.CheckKeepsGaps())
	}
	if !wantLabels {
		p.unused("where no labels are compared; it is for eval", "labels", "mask", "mask-field", "unlabelled")
	}
	options.Model, options.ModelLabel = new(p.model.Schema()), wantLabels && models.Supervised(p.model)
	if err := options.Check(); err != nil {
		return usage.Mark(err)
	}
	if s := options.Model; options.Width != 0 && (options.Width != s.Width || options.Height != s.Height) {
		return usage.Errorf("--size must be the size of the whole pictures that %s was trained on", p.modelPath)
	}
	options.AnyOrder, options.LabelledOnly = true, wantLabels && p.description.Legend.Supervised() && !p.maps.NeedsEveryPixel()
	p.inputs, p.reading = inputs, options
	p.files, p.stack, err = p.listInputs(inputs, options)
	if err != nil {
		return err
	}
	p.warnOfTableFlags(p.cmd.Flags(), p.files)
	return nil
}

func (p *prediction) applyVigilance() (err error) {
	fuzzy, isART := p.model.(*art.Model)
	switch {
	case !p.cmd.Flags().Changed("vigilance"):
		return nil
	case !isART:
		return usage.Errorf("--vigilance is for fuzzyart and artmap, and %s is a %s", p.modelPath, p.model.Kind())
	}
	p.model, err = fuzzy.WithVigilance(p.vigilance)
	return err
}

func (p *prediction) applyThreshold() error {
	if !p.cmd.Flags().Changed("threshold") {
		return nil
	}
	threshold, err := models.ParseThreshold(p.threshold)
	if err != nil {
		return usage.Errorf("--threshold %.40q: %v", p.threshold, err)
	}
	changed, err := models.WithThreshold(p.model, threshold)
	if err == nil {
		p.model = changed
	}
	return usage.Mark(filename.Wrap(p.modelPath, err))
}

// unused warns that those of the flags that were given have no effect, and why.
func (p *prediction) unused(why string, flags ...string) {
	p.console.WarnUnused(p.cmd.Flags(), why, flags...)
}

// checkAnswers refuses a k-NN model that can only list neighbours.
func (p *prediction) checkAnswers() error {
	if _, isKNN := p.model.(*knn.Model); isKNN && !models.Supervised(p.model) {
		return usage.Errorf("%s has no labels to vote with: list its nearest rows with `vkann neighbors`, or train it with --label", p.modelPath)
	}
	return nil
}

// stream passes every part to consume. showProgress is asked for each, since a bar would garble rows on the same terminal.
func (p *prediction) stream(ctx context.Context, consume func(results.Part) error, showProgress func(results.Part) bool) error {
	if err := p.checkAnswers(); err != nil {
		return err
	}
	job := answeringJob(p.model, p.files, min(len(p.files), ranks.OrAlone(p.ranks()).Size()))
	clamped := 0
	take := func(part results.Part) error {
		clamped += part.Clamped
		if p.sample != nil {
			p.sample.Add(part.Data())
		}
		if part.Progress > 0 && showProgress(part) {
			p.console.Progress("classifying", part.Progress)
		}
		return consume(part)
	}
	return p.withDevice(p.device, job, func(device *nets.Device) (err error) {
		defer p.console.EndProgress()
		if p.takesFrames() {
			err = p.classifyFrames(ctx, device, take)
		} else {
			err = p.classifyRows(ctx, device, p.reading.Live && math.IsInf(dataset.EstimateRows(p.files, *p.reading.Model), 1), take)
		}
		if err != nil {
			return err
		}
		p.console.Tell(models.ClampedNotes(clamped))
		if p.afterPass != nil {
			err = p.afterPass(device)
		}
		return cmp.Or(err, ctx.Err())
	})
}

// classifyRows answers one row ahead of a live input, so that its first row waits for no shader to be built.
func (p *prediction) classifyRows(ctx context.Context, device *nets.Device, live bool, consume func(results.Part) error) error {
	classifier, err := models.NewBulkClassifier(device, p.model, p.extras)
	if err != nil {
		return err
	}
	defer classifier.Close()
	if schema := p.reading.Model; live && schema.Pattern == nets.TableRow {
		_, _ = classifier.Classify(ctx, nets.Matrix{Rows: 1, Cols: len(schema.Means), Values: schema.Means}) // any failure comes again with the first row
	}
	return p.read(ctx, device, results.Classifying(classifier), consume)
}

func (p *prediction) classifyFrames(ctx context.Context, device *nets.Device, consume func(results.Part) error) error {
	group := ranks.OrAlone(p.ranks())
	first, end := ranks.DealFiles(p.files, group.Rank(), group.Size())
	if first == end {
		return nil
	}
	classifier, err := vision.NewClassifier(device, p.model)
	if err != nil {
		return err
	}
	defer classifier.Close()
	return results.StreamFrames(ctx, frames.Source{Files: p.files[first:end]}, classifier, func(part results.Part) error {
		part.File += first
		return consume(part)
	})
}

// takesFrames reports whether the inputs are pictures that the model can take as they are, with 8 bits of colour.
func (p *prediction) takesFrames() bool {
	o, s := p.reading, p.reading.Model
	return vision.IsFused(p.model) && s.Pattern == nets.Window && !s.SixteenBit && !o.AllBands && !o.AllColumns && !p.needsPlace && p.sample == nil && o.Label+o.LabelFile+o.Within.Path == "" &&
		len(o.Masks)+len(o.Ignore)+len(o.IDs)+len(o.Categorical)+len(o.NoData)+len(s.NoData)+len(o.BandNames)+len(o.Exclude)+len(p.stack)+len(s.Bands) == 0 &&
		!slices.ContainsFunc(p.files, func(path string) bool {
			return outputs.IsGeoTIFF(path) || !dataset.IsPlainPicture(path)
		})
}

// read passes the inputs' rows through answer, and on to consume.
func (p *prediction) read(ctx context.Context, device *nets.Device, answer results.Answerer, consume func(results.Part) error) error {
	o := p.reading
	o.Device, o.Ranks = device, p.ranks()
	reader, err := dataset.Open(p.inputs, o)
	if err != nil {
		return err
	}
	defer reader.Close()
	if err := results.Stream(ctx, reader, answer, consume); err != nil {
		return err
	}
	report := reader.Report()
	p.leftOut = report.LeftOut
	p.reportReading(report)
	return nil
}
