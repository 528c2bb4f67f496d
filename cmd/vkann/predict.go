package main

import (
	"context"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/frames"
	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// prediction is what `classify`, `eval`, `plot` and `report` share: a model, run over inputs.
type prediction struct {
	*app
	cmd               *cobra.Command
	input             inputFlags
	modelPath, device string
	vigilance         float64

	model         trained.Model
	options       trained.Options
	inputs, files []string // as given, and with folders listed
	reading       dataset.Options
	needsPlace    bool        // for a GeoTIFF
	importance    *importance // nil unless it is wanted

	observe func(results.Part) // if set, it also sees every part
}

func (a *app) newPrediction(cmd *cobra.Command) *prediction {
	p := &prediction{app: a, cmd: cmd}
	cmd.Args, cmd.Flags().SortFlags = needInputs, false
	addModelFlag(cmd, &p.modelPath)
	cmd.Flags().Float64Var(&p.vigilance, "vigilance", 0, "in place of the model's; 0 always gives the nearest category")
	p.input.addLabels(cmd)
	p.input.add(cmd)
	addDeviceFlag(cmd, &p.device)
	return p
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
		if p.model, err = p.loadModel(p.modelPath); err != nil {
			return err
		}
	}
	if err := kinds.CheckGaps(p.model.Kind(), options.Missing); err != nil {
		return err
	}
	if p.cmd.Flags().Changed("vigilance") {
		vigilant, can := p.model.(trained.Vigilant)
		if !can {
			return usage.Errorf("--vigilance is for fuzzyart and artmap, and %s is a %s", p.modelPath, p.model.Kind())
		}
		p.model = vigilant.WithVigilance(p.vigilance)
	}
	if !wantLabels {
		p.unused("where no labels are compared; it is for eval", "labels", "mask", "mask-field")
	}
	options.Model, options.ModelLabel = new(p.model.Schema()), wantLabels && (len(p.model.Classes()) > 0 || trained.IsRegression(p.model))
	if err := options.Check(); err != nil {
		return usage.Mark(err)
	}
	if s := options.Model; options.Width != 0 && (options.Width != s.Width || options.Height != s.Height) {
		return usage.Errorf("--size must be the size of the whole pictures that %s was trained on", p.modelPath)
	}
	options.AnyOrder, options.LabelledOnly = true, wantLabels && (p.model.Legend().ByClass || p.model.Legend().Scoring == trained.NoScore)
	p.inputs, p.reading = inputs, options
	if p.files, err = p.listInputs(inputs, labelFiles(options)...); err != nil {
		return err
	}
	p.warnOfTableFlags(p.cmd.Flags(), p.files)
	return nil
}

// unused warns that those of the flags that were given have no effect, and why.
func (p *prediction) unused(why string, flags ...string) {
	p.console.WarnUnused(p.cmd.Flags(), why, flags...)
}

// checkAnswers refuses a plain index.
func (p *prediction) checkAnswers() error {
	if _, index := p.model.(trained.Index); index && len(p.model.Classes()) == 0 && !trained.IsRegression(p.model) {
		return usage.Errorf("%s has no labels to vote with: list its nearest rows with `vkann neighbors`, or train it with --label", p.modelPath)
	}
	return nil
}

// stream passes every part to consume. showProgress is asked for each, since a bar would garble rows on the same terminal.
func (p *prediction) stream(ctx context.Context, consume func(results.Part) error, showProgress func(results.Part) bool) error {
	if err := p.checkAnswers(); err != nil {
		return err
	}
	schema := p.model.Schema()
	rows := estimateRows(p.files, schema) / float64(min(len(p.files), ranks.OrAlone(p.ranks()).Size()))
	if p.byColor() && schema.Pattern == nets.Pixel && len(schema.Means) <= results.MostBands { // each colour is classified once
		rows = min(rows, results.MostColors*float64(len(p.files)))
	}
	if p.importance != nil {
		rows += min(rows, float64(p.importance.sample.Room(len(schema.Means)))) * importanceRepeats * float64(len(schema.Sources()))
	}
	return p.withDevice(p.device, rows*p.model.RowWork(), func(device *nets.Device) error {
		predictor, err := p.model.NewPredictor(device, p.options)
		if err != nil {
			return err
		}
		defer predictor.Close()
		defer p.console.EndProgress()
		if p.reading.Live && math.IsInf(rows, 1) && schema.Pattern == nets.TableRow { // so that the first row waits for no shader to be built
			_, _ = predictor.Predict(ctx, nets.Matrix{Rows: 1, Cols: len(schema.Means), Values: schema.Means}) // a failure comes again with that row
		}
		clamped := 0
		if err := p.read(ctx, device, predictor, func(part results.Part) error {
			clamped += part.Clamped
			if p.importance != nil {
				p.importance.sample.Add(part)
			}
			if p.observe != nil {
				p.observe(part)
			}
			if part.Progress > 0 && showProgress(part) {
				p.console.Progress("classifying", part.Progress)
			}
			return consume(part)
		}); err != nil {
			return err
		}
		p.console.WarnClamped(clamped)
		if p.importance != nil {
			return p.findImportance(ctx, device)
		}
		return ctx.Err()
	})
}

// byColor is false for a scene's own bands, which seldom repeat, and where more than a winner and its score is wanted.
func (p *prediction) byColor() bool {
	return p.reading.Model.Bands == nil && p.reading.Model.Targets == nil && p.options == trained.Options{}
}

// takesFrames reports whether the inputs are pictures whose 8 bits of colour are all that is needed of them.
func (p *prediction) takesFrames() bool {
	o, s := p.reading, p.reading.Model
	return s.Pattern == nets.Window && !s.SixteenBit && s.Targets == nil && !o.AllBands && !p.needsPlace && p.importance == nil && o.Label+o.LabelFile == "" &&
		len(o.Masks)+len(o.Ignore)+len(o.IDs)+len(o.Categorical)+len(o.NoData)+len(s.NoData)+len(o.Bands)+len(s.Bands) == 0 &&
		!slices.ContainsFunc(p.files, func(path string) bool {
			return outputs.IsGeoTIFF(path) || dataset.ImagePixels(path) == 0 || dataset.OnlyGDALReads(path)
		})
}

// read hands pictures over as they are where the predictor can find their window features itself.
func (p *prediction) read(ctx context.Context, device *nets.Device, predictor trained.Predictor, consume func(results.Part) error) error {
	o := p.reading
	if whole, can := predictor.(trained.FramePredictor); can && p.takesFrames() {
		group := ranks.OrAlone(p.ranks())
		first, end := ranks.DealFiles(p.files, group.Rank(), group.Size())
		if first == end {
			return nil
		}
		return results.StreamFrames(ctx, frames.Source{Files: p.files[first:end]}, whole, func(part results.Part) error {
			part.File += first
			return consume(part)
		})
	}
	o.Device, o.Ranks = device, p.ranks()
	reader, err := dataset.Open(p.inputs, o)
	if err != nil {
		return err
	}
	defer reader.Close()
	if err := results.Stream(ctx, reader, predictor, p.model.RowWork(), p.byColor(), consume); err != nil {
		return err
	}
	p.reportReading(reader.Report())
	return nil
}

// idColumns are the identifiers that the results may have, as the model and the flags name them.
func (p *prediction) idColumns() []string { return slices.Concat(p.reading.Model.IDs, p.reading.IDs) }
