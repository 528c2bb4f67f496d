package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
	"github.com/vkann/vkann/nets"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Run every kernel on a device, against the reference",
		Example: "  vkann check --device vulkan",
		Args:    cobra.NoArgs,
	}
	var deviceName string
	addDeviceFlag(cmd, &deviceName)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if deviceName == "ref" {
			return usage.Errorf("ref is what the other devices are checked against")
		}
		return a.withDevice(gpuIfAuto(deviceName), nets.Job{Unchecked: true}, func(device *nets.Device) error {
			ctx, cases, failed := cmd.Context(), conformance.Cases(), 0
			for _, c := range cases {
				switch err := c.Run(ctx, (*kernel.Handle)(device).Backend()); {
				case ctx.Err() != nil:
					return ctx.Err()
				case err != nil:
					failed++
					fmt.Fprintf(a.stdout, "FAIL  %s: %v\n", c.Name, err)
				default:
					fmt.Fprintf(a.stdout, "ok    %s\n", c.Name)
				}
			}
			fmt.Fprintf(a.stdout, "%d passed, %d failed\n", len(cases)-failed, failed)
			if failed > 0 {
				return fmt.Errorf("%s failed the check: do not trust its results", device.Name())
			}
			return nil
		})
	}
	return cmd
}
