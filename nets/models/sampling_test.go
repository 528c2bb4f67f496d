package models

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

// fixedTraining always gives one model, and records the labels of each sample.
type fixedTraining struct {
	training
	model   nets.Predictor
	samples []string
}

func (f *fixedTraining) train(_ context.Context, _ *Trainer, _ *nets.Device, sample nets.Data, notes *Notes) (nets.Predictor, error) {
	f.samples = append(f.samples, strings.Join(slices.Sorted(slices.Values(sample.Labels)), ""))
	notes.say("round %d", len(f.samples))
	return f.model, nil
}

func TestRoundsAddWrongRowsUntilTheyStopHelping(t *testing.T) {
	device := nettest.Open(t, "cpu")
	data := nets.Data{Matrix: nets.Matrix{Rows: 60, Cols: 1, Values: make([]float32, 60)}, Labels: slices.Repeat([]string{"a", "b", "b", ""}, 15)}
	alwaysA := &fixedTraining{model: nettest.Trained(knn.Train(t.Context(), device, data.Subset([]int{0}), knn.Config{K: 1}))}
	_, notes, err := (&Trainer{training: alwaysA, rowsPerClass: 3, sampleSeed: 1}).Train(t.Context(), device, data)
	expect.Equal(t, expect.Must(alwaysA.samples, err), []string{"aaabbb", "aaabbbbb", "aaabbbbbbb"})
	expect.Equal(t, fmt.Sprint(notes), "[round 1 learned from a sample of 6, chosen in 3 rounds; 30 of all 45 labelled patterns are classified wrongly]")
}
