package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/knn"
)

func (a *app) neighborsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "neighbors --model KNN [--k K] [-o OUT.csv] INPUT...",
		Short: "List each row's nearest rows in a knn model",
		Long: `neighbors prints CSV: query,rank,row,distance, nearest first. Queries, ranks and rows count from 0,
and of rows at one distance the earlier comes first. Distances are by the model's metric, in its
scaled space; for cosine they are 1 - cosine. A row's number is its place in the training input,
skipped rows included. Its identifiers come last, as neighbor_NAME.`,
		Example: "  vkann train knn --scale none -o index.bin vectors.npy\n  vkann neighbors --model index.bin --k 10 queries.npy",
	}
	k := cmd.Flags().Int("k", 0, "the number of neighbours, up to all of the model's rows (default: the model's k)")
	output := cmd.Flags().StringP("output", "o", "", "write the CSV to `OUT`")
	a.addForceFlag(cmd)
	p := a.newPrediction(cmd)
	cmd.Flags().Lookup("vigilance").Hidden, cmd.Flags().Lookup("threshold").Hidden = true, true
	cmd.RunE = func(cmd *cobra.Command, inputs []string) (err error) {
		p.passOverResult(*output, inputs)
		if err := p.open(inputs, false); err != nil {
			return err
		}
		index, isKNN := p.model.(*knn.Model)
		switch {
		case !isKNN:
			return usage.Errorf("neighbors needs a knn model, and %s is a %s model", p.modelPath, p.model.Kind())
		case !cmd.Flags().Changed("k"):
			*k = index.Config().K
		case *k < 1 || *k > index.Len():
			return usage.Errorf("--k %d: want 1 to %d, the number of rows in %s", *k, index.Len(), p.modelPath)
		}
		if *output == "" || *output == "-" {
			return p.writeNeighbors(cmd.Context(), index, *k, a.stdout)
		}
		file, err := a.outputs.Start(*output, outputs.CSV)
		if err != nil {
			return err
		}
		file.AllowPartial(nil)
		a.keepAnswersOf(p.files, false)
		if err := p.writeNeighbors(cmd.Context(), index, *k, file); err != nil {
			return err
		}
		return a.commit(*output, "")
	}
	return cmd
}

func (p *prediction) writeNeighbors(ctx context.Context, index *knn.Model, k int, out io.Writer) error {
	return p.withDevice(p.device, answeringJob(p.model, p.files, 1), func(device *nets.Device) error {
		search, err := index.NewClassifier(device)
		if err != nil {
			return err
		}
		defer search.Close()
		p.reading.Device, p.reading.Live = device, true
		reader, err := dataset.Open(p.inputs, p.reading)
		if err != nil {
			return err
		}
		defer reader.Close()
		defer p.console.EndProgress()
		if err := results.WriteNeighbors(ctx, reader, index, search, k, out, func(share float64) {
			if share > 0 && !console.IsTerminal(out) { // a bar would garble rows on the same terminal
				p.console.Progress("searching", share)
			}
		}); err != nil {
			return err
		}
		p.reportReading(reader.Report())
		return ctx.Err()
	})
}
