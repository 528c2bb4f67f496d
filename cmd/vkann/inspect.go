package main

import (
	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/models"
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
		model, err := models.LoadFile(args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return safetext.JSON(a.stdout, models.Describe(model).Details())
		}
		return models.Describe(model).Inspect(a.stdout, "--json")
	}
	return cmd
}
