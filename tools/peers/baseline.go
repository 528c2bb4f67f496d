package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/vkann/vkann/internal/bench"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/vk"
)

const classifyWorkload, trainWorkload = "fuzzyart-classify", "fuzzyart-train"

// prepareC builds the baseline and writes its input.
func prepareC() (contender, error) {
	const program, rows, categories = "build/peers/fuzzyart", "build/peers/rows.f32", "build/peers/categories.i32"
	data := bench.LargestClusters.Data()
	want, err := referenceCategories(data)
	if err := errors.Join(err, os.MkdirAll("build/peers", 0o755), os.WriteFile(rows, vk.Bytes(data.Values), 0o644)); err != nil {
		return nil, err
	}
	if _, err := output(nil, "cc", "-O3", "-march=native", "-ffast-math", "-fopenmp",
		fmt.Sprint("-DFEATURES=", data.Cols), "tools/peers/c/fuzzyart.c", "-o", program); err != nil {
		return nil, err
	}
	return func() (string, map[string]float64, error) {
		printed, err := output(nil, program, rows, categories)
		if err != nil {
			return "", nil, err
		}
		var training, classifying float64
		_, scanErr := fmt.Sscan(string(printed), &training, &classifying)
		return "C with OpenMP", map[string]float64{trainWorkload: training, classifyWorkload: classifying},
			errors.Join(scanErr, checkCategories(categories, want))
	}, nil
}

func referenceCategories(data nets.Data) ([]int32, error) {
	device, err := nets.Open("ref")
	if err != nil {
		return nil, err
	}
	defer device.Close()
	model, _, err := art.Train(context.Background(), device, data, art.DefaultConfig())
	if err != nil {
		return nil, err
	}
	result, err := model.Classify(context.Background(), device, data.Matrix)
	return result.Categories, err
}

// checkCategories allows for the few rows that float32 sums decide otherwise.
func checkCategories(path string, want []int32) error {
	contents, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	got, wrong := make([]int32, len(want)), 0
	copy(vk.Bytes(got), contents)
	for i := range want {
		if got[i] != want[i] {
			wrong++
		}
	}
	if wrong > len(want)/1000 {
		return fmt.Errorf("the C baseline differs from the reference on %d of %d rows", wrong, len(want))
	}
	return nil
}
