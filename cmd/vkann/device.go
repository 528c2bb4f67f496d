package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

func addDeviceFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "device", cmp.Or(os.Getenv("VKANN_DEVICE"), "auto"),
		"where to compute: auto, vulkan, vulkan:N, cpu or ref ($VKANN_DEVICE sets the default)")
}

// withDevice opens a device for the length of a job of so many operations, and says which it is.
func (a *app) withDevice(name string, operations float64, work func(*nets.Device) error) error {
	reason := ""
	if name == "auto" && !repaysAGPU(operations) {
		name, reason = "cpu", ", as the job is too small to repay opening a GPU"
	}
	device, err := nets.Open(name)
	if err != nil {
		return err
	}
	if name == "auto" && strings.HasPrefix(device.Name(), "cpu") {
		reason = ", as no GPU was found; 'vkann devices' says more"
	}
	a.console.Say("device: %s%s", device.Name(), reason)
	return errors.Join(work(device), device.Close())
}

func (a *app) devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "devices",
		Short:   "List what can compute here, and what auto picks",
		Example: "  vkann devices",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var lines []string
			infos, vulkanErr := vk.Devices()
			for i, info := range infos {
				lines = append(lines, vulkan.Describe(i, info))
			}
			for _, name := range []string{"cpu", "ref", "auto"} {
				device, err := nets.Open(name)
				if err != nil {
					return err
				}
				line := device.Name()
				if name == "auto" {
					line = "auto picks " + strings.Fields(line)[0]
					if !strings.HasSuffix(line, "cpu") {
						line += ", and cpu for a small job"
					}
				}
				lines = append(lines, line)
				if err := device.Close(); err != nil {
					return err
				}
			}
			if _, err := fmt.Fprintln(a.stdout, strings.Join(lines, "\n")); err != nil {
				return err
			}
			if vulkanErr != nil {
				a.console.Say("There is %v.", vulkanErr)
			} else if infos[0].Kind == vk.Software {
				a.console.Say("The only Vulkan device is a software one; --device vulkan uses it. For a GPU, install its maker's Vulkan driver.")
			}
			return nil
		},
	}
}
