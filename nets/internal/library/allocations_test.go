//go:build !race

package library_test

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
)

// The race detector makes a sync.Pool drop what it holds.
func TestCallsForAFewRowsAllocateOnlyTheirResult(t *testing.T) {
	for _, test := range callCases() {
		t.Run(test.name, func(t *testing.T) {
			ctx, c := t.Context(), test.open(t, nettest.Open(t, "cpu"))
			result := new(nets.Prediction)
			for range 2 { // before and after a search has built all of its passes
				for _, x := range []nets.Matrix{test.queries().Slice(1, 2), test.queries().Slice(0, 4)} {
					if count := testing.AllocsPerRun(100, func() { expect.Must(0, c.ClassifyInto(ctx, x, result)) }); count != 0 {
						t.Errorf("%d rows into a result take %v allocations", x.Rows, count)
					}
					if count := testing.AllocsPerRun(100, func() { expect.Must(0, c.plain(ctx, x)) }); count > 4 {
						t.Errorf("%d rows take %v allocations", x.Rows, count)
					}
				}
				for range 4 {
					expect.Must(0, c.ClassifyInto(ctx, test.data.Matrix, result))
					expect.Must(0, c.plain(ctx, test.data.Matrix))
				}
			}
		})
	}
}
