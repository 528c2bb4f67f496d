package nets_test

import (
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func TestADeviceMatrixHoldsACopy(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		x := nettest.Table(3, 4, -2, 9, -2, 9, 1).Matrix
		m := expect.Must(device.Upload(x))
		clear(x.Values)
		clear(expect.Must(m.Download()).Values)
		expect.Equal(t, expect.Must(m.Download()), nettest.Table(3, 4, -2, 9, -2, 9, 1).Matrix)
		least, leastAt, leastErr := m.Min(t.Context())
		greatest, greatestAt, greatestErr := m.Max(t.Context())
		expect.Equal(t, []any{expect.Must(m.Sum(t.Context())), least, leastAt, greatest, greatestAt, leastErr, greatestErr},
			[]any{float32(19), float32(-2), 1, float32(9), 2, nil, nil})
		expect.Equal(t, m.Buffer() == nil, device.Vulkan() == nil)

		m.Close()
		expect.Equal(t, expect.Must(expect.Must(device.NewMatrix(2, 3)).Download()).Values, make([]float32, 6)) // in the memory that m had
		_, err := expect.Must(device.Upload(nettest.Table(2, 1, 2, float32(math.Inf(1)), 4).Matrix)).Sum(t.Context())
		expect.Refused(t, err, "row 2, column 1 is NaN or infinite")
	})
}

func TestADeviceMatrixThatCannotBeMadeOrUsedIsAnError(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		is := func(want error) func(any, error) {
			return func(_ any, err error) {
				t.Helper()
				expect.Is(t, err, want)
			}
		}
		invalid, closed, one := is(nets.ErrInvalid), is(nets.ErrClosed), []float32{1}
		first, second := expect.Must(device.NewMatrix(1, 1)), expect.Must(device.NewMatrix(1, 1))
		for _, x := range []nets.Matrix{
			{}, {Cols: 1}, {Rows: 2, Cols: 1, Values: one}, first.Matrix(),
			{Rows: 1, Cols: 1, Values: one, Gaps: true}, {Rows: 1, Cols: 1, Values: one, Remainders: map[int][]float64{0: {0}}},
		} {
			invalid(device.Upload(x))
		}
		invalid(device.NewMatrix(math.MaxInt, math.MaxInt))
		invalid(new(nets.Device).NewMatrix(1, 1))
		for _, unmade := range []*nets.DeviceMatrix{nil, {}} {
			invalid(unmade.Download())
			invalid(unmade.Sum(t.Context()))
			unmade.Close()
		}
		if runtime := device.Vulkan(); runtime != nil {
			is(nets.ErrOutOfMemory)(device.NewMatrix(runtime.Limits().StorageRange/4+1, 1))
		}

		expect.Equal(t, []error{first.Close(), first.Close()}, []error{nil, nil})
		closed(first.Download())
		closed(first.Sum(t.Context()))
		expect.Must(0, device.Close())
		closed(second.Download())
		closed(device.NewMatrix(1, 1))
		second.Close()
	})
}
