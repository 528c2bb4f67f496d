package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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

// largeJob is the size of a job that any GPU repays.
var largeJob = math.Inf(1)

// withDevice opens a device for the length of a job, and says which it is. Under auto, the job's count of operations decides.
func (a *app) withDevice(name string, operations float64, work func(*nets.Device) error) error {
	return a.withDeviceFor(name, nets.Job{Operations: operations}, work)
}

func (a *app) withDeviceFor(name string, job nets.Job, work func(*nets.Device) error) error {
	job.Turn = a.placement.Turn
	device, choice, err := nets.OpenFor(name, job)
	if err != nil {
		return err
	}
	reason := ""
	switch {
	case choice.SmallJob:
		reason = ", as the job is too small to repay opening a GPU"
	case choice.Tree:
		reason = ", as its tree should beat a GPU's scan of these rows"
	case choice.NoGPU:
		reason = ", as no GPU was found; 'vkann devices' says more"
	case choice.GPUError != nil:
		a.console.Warn("the GPU does not open: %v; the cpu device is used instead", choice.GPUError)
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
			picked, rasters := "cpu", describeGDAL() // before a driver brings a C++ library that is too old for it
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
			lines = append(lines, rasters, "auto picks "+picked)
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
