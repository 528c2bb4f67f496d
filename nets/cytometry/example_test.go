package cytometry_test

import (
	"context"
	"log"
	"os"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/cytometry"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/summary"
)

// This goes from a folder of FCS files to each sample's abundances, and to the files with their clusters.
func Example() {
	ctx, samples := context.Background(), []string{"samples"}
	device, err := nets.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()

	cells, _, err := dataset.Load(ctx, samples, dataset.Options{})
	if err != nil {
		log.Panic(err)
	}
	model, _, err := models.Train(ctx, device, "som", cells, models.Settings{"clusters": 20})
	if err != nil {
		log.Panic(err)
	}
	abundances, _, err := summary.Read(ctx, device, model, samples, dataset.Options{}, summary.ByFile)
	if err == nil {
		err = abundances.WriteCSV(os.Stdout)
	}
	if err == nil {
		_, _, err = cytometry.Classify(ctx, device, model, samples, dataset.Options{}, cytometry.Output{Folder: "labelled"})
	}
	if err != nil {
		log.Panic(err)
	}
}
