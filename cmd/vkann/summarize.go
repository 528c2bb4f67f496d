package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/summary"
)

func (a *app) summarizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "summarize --model MODEL [--by COLUMN|file] [-o OUT.csv] INPUT...",
		Aliases: []string{"summarise"},
		Short:   "Describe each cluster, category or class by its rows, in every column of the input",
		Long: fmt.Sprintf(`summarize prints CSV with a row for each cluster and group: cluster,rows,share, then mean:NAME and median:NAME
for each column of numbers, and share:NAME=VALUE for labels, categories, and text with up to %d values.
The columns need not be features. --id and --ignore leave one out, and --categorical gives shares of its numbers.
Gaps are passed over. Medians are exact up to a million rows, or that many in each file with --by file.`, summary.MostValues),
		Example: `  vkann summarize --model groups.bin customers.csv
  vkann summarize --model groups.bin --by region -o regions.csv customers.csv
  vkann summarize --model land.bin --by file 2023.tif 2024.tif
  vkann summarize --model map.bin --by file -o abundances.csv samples/`,
	}
	by := cmd.Flags().String("by", "", "describe the clusters within each value of a `COLUMN`, by name or number from 1, or within each file")
	output := cmd.Flags().StringP("output", "o", "", "write the CSV to `OUT`")
	a.addForceFlag(cmd)
	p := a.newPrediction(cmd)
	a.addMPIFlag(cmd, "the files, under --by file")
	offer(cmd, "by", []string{summary.ByFile})
	cmd.RunE = func(cmd *cobra.Command, inputs []string) error {
		if a.wantsMPI && *by != summary.ByFile {
			return usage.Errorf("--mpi needs --by file, since a median cannot be put together from those of its parts")
		}
		p.passOverResult(*output, inputs)
		if err := p.open(inputs, true); err != nil {
			return err
		}
		p.reading = summary.Reading(p.model, p.reading, *by)
		s, err := summary.New(p.model, p.files, *by)
		if err != nil {
			return usage.Mark(filename.Wrap(p.modelPath, err))
		}
		toFile := *output != "" && *output != "-"
		if toFile && a.leads() {
			if err := a.outputs.Claim(*output, outputs.CSV); err != nil {
				return err
			}
		}
		ctx := cmd.Context()
		if err := p.summarize(ctx, s); err != nil || !a.leads() {
			return err
		}
		table, err := s.Table(ctx)
		if err != nil {
			return err
		}
		a.console.Tell(table.Notes)
		if toFile {
			return a.save(ctx, *output, "", table.WriteCSV)
		}
		return table.WriteCSV(a.stdout)
	}
	return cmd
}

// summarize gives s the rows of every input, which any ranks share.
func (p *prediction) summarize(ctx context.Context, s *summary.Summary) error {
	defer limitGarbage(streamingGarbage)()
	add := func(part results.Part) error {
		return filename.Wrap(p.files[part.File], s.Add(ctx, part.Batch, part.Prediction))
	}
	if !p.wantsMPI {
		return p.stream(ctx, add, alwaysShowProgress)
	}
	p.warnOfIdleRanks()
	warnings := p.console.KeepWarnings()
	if err := p.stream(ctx, add, alwaysShowProgress); err != nil {
		return err
	}
	if err := p.relayWarnings(warnings()); err != nil {
		return err
	}
	return s.Gather(ctx, p.ranks())
}
