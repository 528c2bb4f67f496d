package models_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
)

func ExampleLoadFile() {
	model, err := models.LoadFile("../../testdata/models/som-v1.bin")
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(model.Kind(), model.Schema().FeatureNames(), model.Scaling().Method)

	device, err := nets.Open("cpu")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()
	p, err := model.Predict(context.Background(), device, nets.Matrix{Rows: 1, Cols: 2, Values: []float32{8, 49}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("unit", p.Winners[0], "is", model.Classes()[p.Classes[0]])
	// Output:
	// som [depth flow] minmax
	// unit 1 is wet
}
