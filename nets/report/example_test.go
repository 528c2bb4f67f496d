package report_test

import (
	"context"
	"fmt"
	"log"
	"regexp"
	"strings"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report"
)

// From a CSV file to measures and a page.
func Example() {
	ctx := context.Background()
	device := must(nets.Open("auto"))
	defer device.Close()

	training, _, err := dataset.Load(ctx, []string{"testdata/wells.csv"}, dataset.Options{Label: "state"})
	must(training, err)
	model, _, err := models.Train(ctx, device, "knn", training, models.Settings{"k": 3})
	must(model, err)
	test, _, err := dataset.Load(ctx, []string{"testdata/new-wells.csv"}, dataset.Options{Model: new(model.Schema()), ModelLabel: true})
	must(test, err)

	measured := must(report.Measure(ctx, device, model, test, "new-wells.csv"))
	measures := measured.Measures
	fmt.Println("accuracy:", *measures.Accuracy, "confusion:", measures.Confusion)
	fmt.Println("most important:", measured.Importance.Ranked()[0].Column)

	var page strings.Builder
	must(0, report.Report{Model: model, Input: measured}.Write(ctx, &page))
	fmt.Println(regexp.MustCompile(`\d+ rows.*Measured on [^<]*`).FindString(page.String()))
	// Output:
	// accuracy: 0.75 confusion: [[2 0] [1 1]]
	// most important: depth
	// 8 rows with k 3. Measured on new-wells.csv.
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
