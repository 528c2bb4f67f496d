package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/bench"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

func (a *app) benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "bench [WORKLOAD...]",
		Short:   "Time the standard workloads on a device, checking every result",
		Long:    "bench times the workloads that suit the device, or those whose name and size begin with a WORKLOAD.\nUnless named, those called gpu-... run only on a GPU, and the wide ones only on a GPU or cpu.",
		Example: "  vkann bench --device vulkan\n  vkann bench --series fuzzyart-classify\n  vkann bench --device vulkan --autotune gemm",
	}
	var deviceName string
	addDeviceFlag(cmd, &deviceName)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	series := cmd.Flags().Bool("series", false, "also run the papers' series of sizes, and ten times each usual size")
	autotune := cmd.Flags().Bool("autotune", false, "first time other tile sizes on a Vulkan device, and save the best for all later runs")
	arrays := cmd.Flags().String("save-arrays", "", "time nothing, and write the inputs and results to a `FOLDER`, for other programs")
	a.addForceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		choice := bench.Choice{Prefixes: names, Series: *series && *arrays == ""}
		if err := choice.Check(); err != nil {
			return err
		}
		if *arrays != "" {
			a.console.WarnUnused(cmd.Flags(), "with --save-arrays, which times nothing", "json", "series", "autotune")
			return a.saveArrays(cmd.Context(), deviceName, *arrays, choice)
		}
		var timings []bench.Result
		err := a.withDevice(gpuIfAuto(deviceName), nets.Job{}, func(device *nets.Device) error {
			defer a.console.EndProgress()
			if *autotune {
				if err := a.autotune(cmd.Context(), device); err != nil {
					return err
				}
			}
			b, err := bench.New(cmd.Context(), device)
			if err != nil {
				return err
			}
			if b.Operations > 0 {
				a.console.Say("ceilings: %.0f GFLOP/s, %.1f GB/s", b.Operations/1e9, b.Bytes/1e9)
			}
			chosen := choice.On(device.Name())
			for i, workload := range chosen {
				a.console.Progress("timing", float64(i)/float64(len(chosen)))
				result, err := b.Measure(cmd.Context(), workload)
				if err != nil {
					return err
				}
				timings = append(timings, result)
			}
			return nil
		})
		switch { // what was timed before an error or an interruption still stands
		case len(timings) == 0:
			return err
		case *asJSON:
			return cmp.Or(err, safetext.JSON(a.stdout, timings))
		}
		return cmp.Or(err, printTimings(a.stdout, timings))
	}
	return cmd
}

func (a *app) saveArrays(ctx context.Context, deviceName, folder string, choice bench.Choice) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if err := a.outputs.Check(filepath.Join(folder, ".f32"), outputs.RawFloats); err != nil { // the names come with the work
		return err
	}
	return a.withDevice(gpuIfAuto(deviceName), nets.Job{}, func(device *nets.Device) error {
		err := bench.EachArray(ctx, device, choice.On(device.Name()), func(name string, values []float32) error {
			file, err := a.outputs.Start(filepath.Join(folder, name+".f32"), outputs.RawFloats)
			if err == nil {
				_, err = file.Write(vk.Bytes(values))
			}
			return err
		})
		if err != nil {
			return err
		}
		return a.outputs.Commit()
	})
}

func printTimings(w io.Writer, timings []bench.Result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "workload\tsize\tmedian ms\tleast ms\truns\tcompute ms\thost MB\tdevice MB\tceiling"+timings[0].Heading())
	for _, t := range timings {
		fmt.Fprintf(table, "%s\t%s\t%.2f\t%.2f\t%d\t%.2f\t%.0f\t%.0f\t%.0f%% %s%s\n",
			t.Workload, t.Size, t.MedianMS, t.LeastMS, t.Runs, t.ComputeMS, t.HostMB, t.DeviceMB, 100*t.Share, t.Ceiling, t.Cells())
	}
	return table.Flush()
}

// autotune says each choice as it is saved.
func (a *app) autotune(ctx context.Context, device *nets.Device) error {
	tuner, ok := (*kernel.Handle)(device).Backend().(vulkan.Tuner)
	if !ok {
		return usage.Errorf("--autotune is for a Vulkan device, and this one has nothing to tune: add --device vulkan")
	}
	err := tuner.Tune(ctx, func(t vulkan.Tuned) {
		if t.Chosen == t.Default {
			a.console.Say("tuned %s: %s, the default", t.Setting, t.Chosen)
		} else {
			a.console.Say("tuned %s: %s, %.2f times as fast as %s", t.Setting, t.Chosen, t.Speed, t.Default)
		}
		if len(t.Wrong) > 0 {
			a.console.Warn("%s: passed over %s, whose results differed from the default's; run vkann check", t.Setting, strings.Join(t.Wrong, " and "))
		}
	})
	if errors.Is(err, vulkan.ErrNoCacheFolder) {
		return usage.Mark(err)
	}
	return err
}
