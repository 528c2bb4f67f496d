package main

import (
	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export --model MODEL -o OUT.onnx|npy|csv",
		Short:   "Write a model's weights, or an MLP as ONNX",
		Example: "  vkann export --model map.bin --unscaled -o codebook.csv\n  vkann export --model mlp.bin -o mlp.onnx",
		Args:    cobra.NoArgs,
	}
	var modelPath string
	addModelFlag(cmd, &modelPath)
	output := cmd.Flags().StringP("output", "o", "", "the `FILE` to write: .onnx, .csv or .npy")
	unscaled := cmd.Flags().Bool("unscaled", false, "in the data's own units, in place of scaled space; a category is then its centre")
	a.addForceFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := results.CheckExportName(*output); err != nil {
			return err
		}
		model, err := a.loadModel(modelPath)
		if err != nil {
			return err
		}
		format, write, err := results.Export(*output, model, *unscaled)
		if err != nil {
			return err
		}
		if outputs.Extension(*output) == ".onnx" {
			a.console.WarnUnused(cmd.Flags(), "on ONNX, which always takes the data's own units", "unscaled")
		}
		if err := a.outputs.Claim(*output, format); err != nil {
			return err
		}
		return a.save(cmd.Context(), *output, "", write)
	}
	return cmd
}
