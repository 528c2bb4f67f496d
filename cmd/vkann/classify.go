package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

func (a *app) classifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "classify --model MODEL [-o OUT] INPUT...",
		Aliases: []string{"predict"},
		Short:   "Classify the rows of a table or the pixels of a picture, or predict their targets",
		Long: `For a table, classify prints CSV with one row for each row of the input.
For a picture, it writes NAME.classes.png and prints how many pixels each class has.
For a scene, it writes NAME.classes.tif, a GeoTIFF with the scene's place, and adds hectares.
For FCS files, -o FOLDER writes each again, with its units and clusters as channels.
A model that was trained with --target gives a column or a band for each target.`,
		Example: `  vkann classify --model fa.bin image.png
  vkann classify --model fa.bin -o categories.csv sensors.csv
  vkann classify --model land.bin -o map.tif scene.tif
  vkann classify --model land.bin --exclude clouds.tif --sieve 8 -o map.tif B*.tif
  vkann classify --model map.bin -o labelled/ samples/
  tail -f sensors.csv | vkann classify --learn --model fa.bin -`,
	}
	to := results.Destination{Stdout: a.stdout, Files: &a.outputs}
	cmd.Flags().StringVarP(&to.Output, "output", "o", "", "write to `OUT`: .csv, .parquet or .npy for rows; .fcs or a folder for FCS files; .png, .tif, .npy or a folder for pictures")
	cmd.Flags().StringVar(&to.MatchMap, "match-map", "", "also write each pixel's match or confidence, to a .png or .tif `FILE` or a folder")
	cmd.Flags().StringVar(&to.Redraw, "redraw", "", "also write the picture in the colours of its units or categories, to a .png `FILE` or a folder")
	cmd.Flags().BoolVar(&to.Scores, "scores", false, "add a column or a GeoTIFF's band p:CLASS for each class")
	cmd.Flags().BoolVar(&to.Density, "density", false, "add a column log_density, for a parzen model; a low one marks an anomaly")
	a.addForceFlag(cmd)
	p := a.newPrediction(cmd)
	p.addSieveFlag()
	p.addLegendFlag()
	learn := p.newLearning()
	a.addMPIFlag(cmd, "the files")
	for _, other := range []string{"mpi", "sieve", "legend"} {
		cmd.MarkFlagsMutuallyExclusive("learn", other)
	}
	cmd.RunE = func(cmd *cobra.Command, inputs []string) error {
		p.passOverResult(to.Output, inputs)
		if err := learn.open(inputs, to.Output); err != nil {
			return err
		}
		legend := p.description.Legend
		if to.Scores && !legend.ByClass {
			return usage.Errorf("--scores needs a classifier, and %s is a %s %s", p.modelPath, p.model.Kind(), map[bool]string{false: "model", true: "regression"}[p.reading.Model.Targets != nil])
		}
		if to.Density && !p.description.Kind.GivesDensity {
			return usage.Errorf("--density is for %s, and %s is a %s model", models.KindsThat(func(k models.Kind) bool { return k.GivesDensity }), p.modelPath, p.model.Kind())
		}
		if to.Density { // which is asked for to find the rows that lie far out
			p.reading.Model.FindsAnomalies = true
		}
		to.Density = to.Density && legend.Scoring != metrics.LogDensity // otherwise it is the only column already
		p.extras.Probabilities, p.extras.LogDensities = to.Scores, to.Density
		p.reading.Live = true
		p.reading.AnyOrder, p.needsPlace = outputs.Extension(to.Output) != ".npy", outputs.IsGeoTIFF(to.Output) || outputs.IsGeoTIFF(to.MatchMap)
		if p.needsPlace {
			_ = gdal.Load() // before a device is opened, as for the inputs; the writer reports a failure
		}
		to.Sieve, to.Stack = p.maps.Sieve, p.stack
		writer := results.NewWriter(to, p.model, p.files)
		defer writer.Close()
		p.reading.KeepEvents = writer.WritesFCS()
		if err := writer.Check(); err != nil {
			return err
		}
		if a.wantsMPI {
			return p.classifyOnRanks(cmd.Context(), writer)
		}
		a.keepAnswersOf(p.files, learn.wanted)
		var err error
		if learn.wanted {
			err = learn.stream(cmd.Context(), writer)
		} else {
			err = p.classify(cmd.Context(), writer)
		}
		if err != nil {
			if a.countPipes(p.files) > 0 {
				_ = writer.Seal() // Parquet that goes down a pipe gets its footer only here
			}
			return err
		}
		a.sayWritten(a.outputs.Paths())
		return nil
	}
	return cmd
}

func (p *prediction) classify(ctx context.Context, writer *results.Writer) error {
	rowsOnTerminal := (writer.Output == "" || writer.Output == "-") && console.IsTerminal(p.stdout)
	if err := p.stream(ctx, writer.Write, func(part results.Part) bool { return !rowsOnTerminal || part.Pattern == nets.Pixel }); err != nil {
		return err
	}
	if err := writer.Finish(); err != nil {
		return err
	}
	p.warnOfOtherStyles()
	return nil
}

func (a *app) warnOfOtherStyles() {
	if paths := a.outputs.OtherStyles(); paths != nil {
		a.console.Warn("left %s alone, which is not an unchanged style of vkann's; QGIS will draw the new map by it, so check its legend, or give --force", listPaths(paths))
	}
}

func (a *app) sayWritten(paths []string) {
	if len(paths) > 0 {
		a.console.Say("wrote %s", listPaths(paths))
	}
}

func listPaths(paths []string) string {
	if len(paths) > 3 {
		return fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
	} else if len(paths) == 3 {
		return fmt.Sprintf("%s, %s and %s", paths[0], paths[1], paths[2])
	}
	return strings.Join(paths, " and ")
}

// classifyOnRanks has rank 0 print the other ranks' warnings, and all that was written.
func (p *prediction) classifyOnRanks(ctx context.Context, writer *results.Writer) error {
	world := p.world.Load()
	p.warnOfIdleRanks()
	relay, warnings := results.NewRelay(writer, world), p.console.KeepWarnings()
	defer relay.Close()
	if err := p.stream(ctx, relay.Write, func(results.Part) bool { return false }); err != nil {
		return err
	}
	if err := relay.Finish(); err != nil {
		return err
	}
	p.warnOfOtherStyles()
	if err := p.relayWarnings(warnings()); err != nil {
		return err
	}
	written, err := ranks.Concat(world, p.outputs.Paths())
	p.sayWritten(written)
	return err
}
