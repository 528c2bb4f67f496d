package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/vk"
)

// npyJob classifies 4,000,000 × 16 with Fuzzy ART: the usual clusters 40 times over, with the default scaling.
func npyJob(own string) (commands, error) {
	const features, times = 16, 40
	input, modelFile, cModel := filepath.Join(own, "rows.npy"), filepath.Join(own, "model.bin"), filepath.Join(own, "model.f32")
	if err := saveArrays("cpu", "fuzzyart-classify"); err != nil {
		return commands{}, err
	}
	raw, err := os.ReadFile(filepath.Join(folder, "clusters.f32"))
	if err != nil {
		return commands{}, err
	}
	x := nets.Matrix{Rows: len(raw) / 4 / features, Cols: features, Values: make([]float32, len(raw)/4)}
	copy(vk.Bytes(x.Values), raw)
	model, want, err := referenceCategories(x)
	if err != nil {
		return commands{}, err
	}
	// The C's model is the scaled values of 0 and of 1, and then the weights.
	values := model.Scaling().Apply(nets.Matrix{Rows: 2, Cols: features, Values: append(make([]float32, features), slices.Repeat([]float32{1}, features)...)}).Values
	values = append(values, model.Weights().Values...)
	return commands{
		own: []string{"classify", "--model", modelFile, input, "-o"},
		peer: func() ([]string, error) {
			command, err := compiled("fuzzyart_npy")()
			return append(command, own, input), err
		},
		check: func(path string) error { return checkCategories(path, slices.Repeat(want, times)) },
	}, errors.Join(nets.SaveFile(modelFile, model), os.WriteFile(cModel, vk.Bytes(values), 0o644), writeNPY(input, slices.Repeat(x.Values, times), features))
}

func referenceCategories(x nets.Matrix) (*art.Model, []int32, error) {
	reference, _ := nets.Open("ref") // always opens
	defer reference.Close()
	model, _, err := art.Train(context.Background(), reference, nets.Data{Matrix: x}, art.DefaultConfig())
	if err != nil {
		return nil, nil, err
	}
	result, err := model.Classify(context.Background(), reference, x)
	return model, result.Winners, err
}

// checkCategories allows for the few rows that the C's float32 sums decide otherwise.
func checkCategories(path string, want []int32) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if len(file) < 10 || len(file) != 10+int(binary.LittleEndian.Uint16(file[8:]))+4*len(want) {
		return fmt.Errorf("%s does not hold %d categories", path, len(want))
	}
	wrong, got := 0, file[len(file)-4*len(want):]
	for i, category := range want {
		if int32(binary.LittleEndian.Uint32(got[4*i:])) != category {
			wrong++
		}
	}
	if wrong > len(want)/1000 {
		return fmt.Errorf("%d categories differ from the reference's", wrong)
	}
	return nil
}
