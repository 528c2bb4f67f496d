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
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/vk"
)

func addDeviceFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "device", cmp.Or(os.Getenv("VKANN_DEVICE"), "auto"),
		"where to compute: auto, vulkan, vulkan:N, cpu or ref ($VKANN_DEVICE sets the default)")
}

// withDevice opens a device for the length of a job, and says which it is. Under auto, the job decides.
func (a *app) withDevice(name string, job nets.Job, work func(*nets.Device) error) error {
	job.Turn = a.placement.Turn
	job.Warn = func(err error) { a.console.Warn("%v", err) }
	job.Moved = func(device string) { a.announceDevice(device, ", as the job has grown large enough to repay it") }
	device, choice, err := nets.OpenFor(name, job)
	if err != nil {
		return err
	}
	reason := ""
	switch {
	case choice.SmallJob && !job.OpenEnded:
		reason = ", as the job is too small to repay opening a GPU"
	case choice.SmallJob:
		reason = ", unless the job grows large enough to repay opening a GPU"
	case choice.Slower:
		reason = ", as the GPU would be slower at this job"
	case choice.NoGPU:
		reason = ", as no GPU was found; 'vkann devices' says more"
	}
	a.announceDevice(device.Name(), reason)
	return errors.Join(work(device), device.Close())
}

func (a *app) announceDevice(name, reason string) {
	if a.ranks() != nil { // MPICH names a rank that dies only by these
		host, _ := os.Hostname()
		reason += fmt.Sprintf("; process %d on %s", os.Getpid(), host)
	}
	a.announce("", "device: %s%s", name, reason)
}

// gpuIfAuto is for the commands that test a device. To them, auto means any hardware GPU, however slow or wrong.
func gpuIfAuto(name string) string {
	if name != "auto" {
		return name
	}
	if _, info, err := vulkan.Best(0); err != nil || info.Kind == vk.Software {
		return "cpu"
	}
	return "vulkan"
}

// answeringJob describes answering the rows of some files. Their sizes may overstate the rows tenfold, and a pipe's says nothing.
func answeringJob(m nets.Predictor, files []string, sharers int) nets.Job {
	const overstatement = 10
	rows := dataset.EstimateRows(files, m.Schema()) / overstatement / float64(sharers)
	if math.IsInf(rows, 1) {
		rows = 0
	}
	return models.Describe(m).Job(rows)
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
			best, _, bestErr := vulkan.Best(0)
			for i, info := range infos {
				line := vulkan.Describe(i, info)
				if _, err := probe(fmt.Sprint("vulkan:", i)); err != nil {
					line += " does not open: " + strings.ReplaceAll(err.Error(), "\n", "; ")
				} else if bestErr == nil && i == best && info.Kind != vk.Software {
					picked = fmt.Sprintf("vulkan:%d for a job that should end sooner there, and otherwise cpu", i)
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
