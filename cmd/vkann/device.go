package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/gdal"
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
	var device *nets.Device
	var reason string
	var err error
	switch name {
	case "auto":
		device, reason, err = a.openAuto(operations)
	case "vulkan":
		device, err = nets.Open(a.bestVulkan())
	default:
		device, err = nets.Open(name)
	}
	if err != nil {
		return err
	}
	if a.ranks() != nil { // MPICH names a rank that dies only by these
		host, _ := os.Hostname()
		reason += fmt.Sprintf("; process %d on %s", os.Getpid(), host)
	}
	a.announce("", "device: %s%s", device.Name(), reason)
	return errors.Join(work(device), device.Close())
}

// probe opens and closes a device, and returns its full name.
func probe(name string) (string, error) {
	device, err := nets.Open(name)
	return device.Name(), errors.Join(err, device.Close())
}

func describeGDAL() string {
	version, err := gdal.Version()
	if err != nil {
		return "GeoTIFF and polygons cannot be read: " + err.Error()
	}
	return "GDAL " + version + " was found, for GeoTIFF and polygons"
}

func (a *app) devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "devices",
		Short:   "List what can compute here, and what auto picks",
		Example: "  vkann devices",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var lines []string
			picked := "cpu"
			infos, vulkanErr := vk.Devices()
			for i, info := range infos {
				line := vulkan.Describe(i, info)
				if _, err := probe(fmt.Sprint("vulkan:", i)); err != nil {
					line += " does not open: " + strings.ReplaceAll(err.Error(), "\n", "; ")
				} else if i == 0 && info.Kind != vk.Software {
					picked = "vulkan:0, and cpu for a small job"
				}
				lines = append(lines, line)
			}
			for _, name := range []string{"cpu", "ref"} {
				line, err := probe(name)
				if err != nil {
					return err
				}
				lines = append(lines, line)
			}
			lines = append(lines, describeGDAL(), "auto picks "+picked)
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
