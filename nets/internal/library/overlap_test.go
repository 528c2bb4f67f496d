//go:build vulkan

package library_test

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
)

func TestClassifyingManyBatchesWaitsOnce(t *testing.T) {
	const cols, wanted = 64, 3<<15 + 1000 // three batches of such rows, and a few more
	ctx, cpu, data := t.Context(), nettest.Open(t, "cpu"), rows()
	few := nets.Matrix{Rows: data.Rows, Cols: cols}
	for i := range few.Rows * cols {
		few.Values = append(few.Values, data.Values[i/cols*data.Cols+i%cols%data.Cols])
	}
	data.Matrix = few
	copies := wanted / few.Rows
	many := nets.Matrix{Rows: copies * few.Rows, Cols: cols, Values: slices.Repeat(few.Values, copies)}
	config := mlp.DefaultConfig()
	config.Hidden, config.Epochs = []int{2}, 20
	for name, model := range map[string]nets.Predictor{
		"art": nettest.Trained(art.Train(ctx, cpu, data, art.DefaultConfig())),
		"mlp": nettest.Trained(mlp.Train(ctx, cpu, data, config)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("VKANN_VULKAN", "validate,staging,multiprocessors=132")
			device := nettest.Open(t, "vulkan")
			want := expect.Must(model.Predict(ctx, device, few))
			expect.Must(model.Predict(ctx, device, many)) // which grows the buffers
			before := nettest.Counters(device)
			got := expect.Must(model.Predict(ctx, device, many))
			after := nettest.Counters(device)
			expect.Equal(t, []int{after.Submissions - before.Submissions, after.Waits - before.Waits}, []int{4, 1})
			for row := range many.Rows {
				if difference := got.Scores[row] - want.Scores[row%few.Rows]; got.Winners[row] != want.Winners[row%few.Rows] || max(difference, -difference) > 1e-5 {
					t.Fatalf("row %d is %d, with a score of %v", row, got.Winners[row], got.Scores[row])
				}
			}
		})
	}
}
