package main

import (
	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
)

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "inspect [--json] MODEL",
		Short:   "Show what a model holds, in the data's own units",
		Example: "  vkann inspect fa.bin",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON, with the weights")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		model, err := kinds.Load(args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return trained.InspectJSON(a.stdout, model)
		}
		return trained.Inspect(a.stdout, model)
	}
	return cmd
}
