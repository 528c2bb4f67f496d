package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/classmap"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/validate"
)

func (a *app) evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "eval --model MODEL [--importance] [--json] INPUT...",
		Short:   "Measure a model on data, against the labels or targets that it was trained with",
		Example: "  vkann eval --model iris.bin iris-test.csv\n  vkann eval --model land.bin --mask points.gpkg --mask-field class --sieve 8 --areas scene.tif",
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	shuffle := cmd.Flags().Bool("importance", false, "add how far the score falls when each column is shuffled")
	p := a.newPrediction(cmd)
	p.addScoreFlag()
	p.addSieveFlag()
	p.addAreasFlag()
	cmd.MarkFlagsMutuallyExclusive("importance", "vigilance")
	cmd.RunE = func(cmd *cobra.Command, inputs []string) error {
		if err := p.open(inputs, true); err != nil {
			return err
		}
		if *shuffle {
			p.sample = validate.NewSample(p.model)
		}
		if err := p.applyScore(); err != nil {
			return err
		}
		measures, err := p.evaluate(cmd.Context())
		if err != nil {
			return err
		}
		outcome := results.Evaluation{Measures: measures, LeftOut: p.leftOut, Importance: p.importance}
		if *asJSON {
			return safetext.JSON(a.stdout, outcome)
		}
		return outcome.Print(a.stdout)
	}
	return cmd
}

// evaluate measures the model on the open inputs.
func (p *prediction) evaluate(ctx context.Context) (metrics.Measures, error) {
	p.extras = p.description.MeasuredExtras()
	evaluation, err := classmap.NewEvaluation(p.model, p.maps)
	if err != nil {
		return metrics.Measures{}, usage.Mark(err)
	}
	defer evaluation.Close()
	return p.measureWith(ctx, func(part results.Part) error { return evaluation.Add(part.Batch, part.Prediction) }, evaluation.Measures)
}

// measureWith passes every part to add, and warns of what the outcome lacks.
func (p *prediction) measureWith(ctx context.Context, add func(results.Part) error, outcome func(context.Context, *nets.Device) (metrics.Measures, error)) (measures metrics.Measures, _ error) {
	p.afterPass = func(device *nets.Device) (err error) {
		measures, err = outcome(ctx, device)
		if err != nil {
			return filename.Wrap(p.files[0], err)
		}
		if p.description.Legend.ByClass && measures.Accuracy == nil { // a report of a map alone
			return nil
		}
		return p.findImportance(ctx, device)
	}
	if err := p.stream(ctx, func(part results.Part) error { return filename.Wrap(p.files[part.File], add(part)) }, alwaysShowProgress); err != nil {
		return metrics.Measures{}, err
	}
	p.warnOfUnknownClasses("the data", measures)
	for _, caveat := range classmap.Caveats(measures, p.leftOut) {
		p.console.Warn("%s", caveat)
	}
	if measures.Accuracy == nil && len(p.model.Classes()) > 0 {
		p.console.Warn("the data has no labels, so there is no accuracy; --label, --labels or --mask names them")
	}
	if measures.Fit == nil && p.reading.Model.Targets != nil {
		p.console.Warn("the data has no targets, so there is no r2; --target, --labels or --mask names them")
	}
	return measures, nil
}

func (a *app) warnOfUnknownClasses(where string, measures metrics.Measures) {
	if unknown := measures.Unknown; len(unknown) > 0 {
		a.console.Warn("%s has %s that the model does not know, such as %.40q", where, plural.Count(len(unknown), "class", "classes"), unknown[0])
	}
}

func alwaysShowProgress(results.Part) bool { return true }

func (p *prediction) addScoreFlag() {
	p.cmd.Flags().Var(scoreFlag{&p.score}, "score", "measure importance by this `NAME`: "+strings.Join(scoreNames(), ", ")+" (default: what suits the model and the data)")
}

// applyScore follows the making of any sample. It refuses a measure that no data could give the model.
func (p *prediction) applyScore() error {
	if p.sample == nil {
		p.unused("without --importance, since every measure is given", "score")
	}
	if p.sample == nil || p.score == "" {
		return nil
	}
	p.sample.Measure = p.score
	return usage.Mark(p.description.CheckMeasure(p.score, nets.Data{Labels: []string{}, Targets: make([][]float64, len(p.reading.Model.Targets))}))
}

func (p *prediction) findImportance(ctx context.Context, device *nets.Device) (err error) {
	if p.sample == nil {
		return nil
	}
	p.importance, err = p.sample.Importance(ctx, device, func(progress nets.Progress) {
		p.console.Progress("shuffling columns", float64(progress.Done)/float64(progress.Total))
	})
	if found := p.importance; found != nil && found.Rows < found.SampledFrom {
		p.console.Say("importance is measured on %d of the %d rows, at random", found.Rows, found.SampledFrom)
	}
	return err
}
