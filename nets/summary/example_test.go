package summary_test

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/summary"
)

func ExampleRead() {
	const customers = "spend,replied,region\n10,0,north\n12,1,north\n14,,south\n90,1,south\n"
	ctx := context.Background()
	device, err := nets.Open("cpu")
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()

	data, _, err := dataset.Load(ctx, []string{"-"}, dataset.Options{Stdin: strings.NewReader(customers), Columns: []string{"spend"}})
	if err != nil {
		log.Panic(err)
	}
	model, _, err := models.Train(ctx, device, "kmeans", data, models.Settings{"clusters": 2})
	if err != nil {
		log.Panic(err)
	}
	table, _, err := summary.Read(ctx, device, model, []string{"-"}, dataset.Options{Stdin: strings.NewReader(customers)}, "")
	if err == nil {
		err = table.WriteCSV(os.Stdout)
	}
	if err != nil {
		log.Panic(err)
	}
	// Output:
	// cluster,rows,share,mean:spend,median:spend,mean:replied,median:replied,share:region=north,share:region=south
	// 0,3,0.75,12,12,0.5,0.5,0.6666666666666666,0.3333333333333333
	// 1,1,0.25,90,90,1,1,0,1
}
