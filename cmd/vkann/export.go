package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/results"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export --model MODEL -o OUT.csv|npy",
		Short:   "Write a model's weights, a unit or a category to a row",
		Example: "  vkann export --model map.bin --unscaled -o codebook.csv",
		Args:    cobra.NoArgs,
	}
	var modelPath string
	addModelFlag(cmd, &modelPath)
	output := cmd.Flags().StringP("output", "o", "", "the `FILE` to write: .csv or .npy")
	unscaled := cmd.Flags().Bool("unscaled", false, "in the data's own units, in place of scaled space; a category is then its centre")
	cmd.RunE = func(*cobra.Command, []string) error {
		export, err := results.Exporter(*output)
		if err != nil {
			return err
		}
		model, err := a.loadModel(modelPath)
		if err != nil {
			return err
		}
		if err := a.outputs.Claim(*output); err != nil {
			return err
		}
		columns, weights := model.Export(*unscaled)
		return a.save(cmd.Context(), *output, "", func(w io.Writer) error { return export(w, columns, weights) })
	}
	return cmd
}
