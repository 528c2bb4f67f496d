package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
)

func (a *app) evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "eval --model MODEL [--importance] [--json] INPUT...",
		Short:   "Measure a model on data, against the labels or targets that it was trained with",
		Example: "  vkann eval --model iris.bin iris-test.csv",
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	shuffle := cmd.Flags().Bool("importance", false, "add how far the score falls when each column is shuffled")
	p := a.newPrediction(cmd)
	p.options.Apart = true
	cmd.MarkFlagsMutuallyExclusive("importance", "vigilance")
	cmd.RunE = func(cmd *cobra.Command, inputs []string) error {
		if err := p.open(inputs, true); err != nil {
			return err
		}
		if *shuffle {
			p.importance = new(importance)
		}
		measures, err := p.evaluate(cmd.Context())
		if err != nil {
			return err
		}
		if *asJSON {
			return safetext.JSON(a.stdout, measures)
		}
		return measures.Print(a.stdout)
	}
	return cmd
}

// evaluate measures the model on the open inputs.
func (p *prediction) evaluate(ctx context.Context) (results.Measures, error) {
	evaluation := results.NewEvaluation(p.model, p.files)
	if err := p.stream(ctx, evaluation.Add, func(results.Part) bool { return true }); err != nil {
		return results.Measures{}, err
	}
	measures, err := evaluation.Measures()
	if p.importance != nil {
		measures.Importance = p.importance.found
	}
	if unknown := measures.Unknown; len(unknown) > 0 {
		p.console.Warn("the data has %s that the model does not know, such as %.40q", console.Count(len(unknown), "class", "classes"), unknown[0])
	}
	if err == nil && measures.Accuracy == nil && len(p.model.Classes()) > 0 {
		p.console.Warn("the data has no labels, so there is no accuracy; --label or --labels names them")
	}
	if err == nil && measures.Fit == nil && trained.IsRegression(p.model) {
		p.console.Warn("the data has no targets, so there is no r2; --target, --labels or --mask names them")
	}
	return measures, err
}
