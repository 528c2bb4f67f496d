package reduce_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/reduce"
)

func Example() {
	device, err := nets.Open("cpu")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx, values := context.Background(), []float32{3, -1, 4, -1, 5}
	fmt.Println(reduce.Sum(ctx, device, values))
	fmt.Println(reduce.Min(ctx, device, values))
	fmt.Println(reduce.Max(ctx, device, values))
	// Output:
	// 10 <nil>
	// -1 1 <nil>
	// 5 4 <nil>
}

func TestALongSumKeepsItsDigitsAndTiesGoToTheFirst(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		values := slices.Repeat([]float32{0.1}, 1_000_000)
		values[70_000], values[900_000], values[5], values[999_999] = -2, -2, 2.2, 2.2
		expect.Within(t, 0.2, []float32{expect.Must(reduce.Sum(t.Context(), device, values))}, 100_000) // a running sum is off by 900
		least, leastAt, minErr := reduce.Min(t.Context(), device, values)
		greatest, greatestAt, maxErr := reduce.Max(t.Context(), device, values)
		expect.Equal(t, []any{least, leastAt, minErr, greatest, greatestAt, maxErr}, []any{float32(-2), 70_000, nil, float32(2.2), 5, nil})
	})
}

func TestMistakesAreNamed(t *testing.T) {
	device := nettest.Open(t, "cpu")
	for want, values := range map[string][]float32{
		"there are 0 values": nil, "value 2 is NaN": {1, float32(math.NaN())}, "value 1 is -Inf": {float32(math.Inf(-1))},
	} {
		_, sumErr := reduce.Sum(t.Context(), device, values)
		for _, err := range []error{sumErr, nettest.Failed(reduce.Min(t.Context(), device, values)), nettest.Failed(reduce.Max(t.Context(), device, values))} {
			expect.Refused(t, err, want)
			expect.Equal(t, errors.Is(err, nets.ErrInvalid), true)
		}
	}
	expect.Must(0, device.Close())
	expect.Equal(t, errors.Is(nettest.Failed(reduce.Min(t.Context(), device, []float32{1})), nets.ErrClosed), true)
}
