package gemm_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/gemm"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func random(rows, cols int) nets.Matrix {
	source, x := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), nets.Matrix{Rows: rows, Cols: cols, Values: make([]float32, rows*cols)}
	for i := range x.Values {
		x.Values[i] = source.Float32() - 0.5
	}
	return x
}

func TestAProductHasTheSameBitsWhereverItsMatricesAre(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		a, b := random(3*17, 9), random(3*5, 9)
		options := gemm.Options{Batch: 3, TransposeB: true, Bias: random(3, 5).Values, Activation: nets.Tanh}
		want := expect.Must(gemm.Multiply(t.Context(), device, a, b, options))
		for _, a := range []nets.Matrix{a, expect.Must(device.Upload(a)).Matrix()} {
			for _, b := range []nets.Matrix{b, expect.Must(device.Upload(b)).Matrix()} {
				expect.Equal(t, expect.Must(gemm.Multiply(t.Context(), device, a, b, options)), want)
				staying := options
				staying.Into = expect.Must(device.Upload(random(want.Rows, want.Cols)))
				expect.Equal(t, expect.Must(gemm.Multiply(t.Context(), device, a, b, staying)), staying.Into.Matrix())
				expect.Equal(t, expect.Must(staying.Into.Download()), want)
			}
		}
	})
}

func TestMatricesThatAProductCannotUseAreRefused(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		x := expect.Must(device.Upload(random(2, 2)))
		closed, elsewhere := expect.Must(device.NewMatrix(2, 2)), expect.Must(nettest.Open(t, "cpu").NewMatrix(2, 2))
		closed.Close()
		for _, c := range []struct {
			a, into *nets.DeviceMatrix
			is      error
			says    string
		}{
			{x, x, nets.ErrInvalid, "into an operand"},
			{x, expect.Must(device.NewMatrix(1, 4)), nets.ErrInvalid, "the result is 2x2"},
			{x, elsewhere, nets.ErrInvalid, "another device"},
			{elsewhere, nil, nets.ErrInvalid, "a: the matrix is on another device"},
			{x, new(nets.DeviceMatrix), nets.ErrInvalid, "made by neither"},
			{x, closed, nets.ErrClosed, "after Close"},
			{closed, nil, nets.ErrClosed, "after Close"},
		} {
			_, err := gemm.Multiply(t.Context(), device, c.a.Matrix(), x.Matrix(), gemm.Options{Into: c.into})
			expect.Refused(t, err, c.says)
			expect.Equal(t, errors.Is(err, c.is), true)
		}
	})
}

// chains returns two ways to take x through so many products with w: from the host's memory, and with w kept on the device.
func chains(tb testing.TB, device *nets.Device, x, w nets.Matrix, products int) map[string]func() nets.Matrix {
	tanh, weights := gemm.Options{Activation: nets.Tanh}, expect.Must(device.Upload(w))
	results := []*nets.DeviceMatrix{expect.Must(device.NewMatrix(x.Rows, x.Cols)), expect.Must(device.NewMatrix(x.Rows, x.Cols))}
	return map[string]func() nets.Matrix{
		"host": func() nets.Matrix {
			y := x
			for range products {
				y = expect.Must(gemm.Multiply(tb.Context(), device, y, w, tanh))
			}
			return y
		},
		"resident": func() nets.Matrix {
			first := expect.Must(device.Upload(x))
			defer first.Close()
			y, options := first.Matrix(), tanh
			for i := range products {
				options.Into = results[i%2]
				y = expect.Must(gemm.Multiply(tb.Context(), device, y, weights.Matrix(), options))
			}
			return expect.Must(y.Backing().(*nets.DeviceMatrix).Download())
		},
	}
}

// BenchmarkChain takes 4,096 rows through eight products of 256 columns.
func BenchmarkChain(b *testing.B) {
	for _, name := range expect.Devices[1:] {
		device := nettest.Open(b, name)
		ways := chains(b, device, random(4096, 256), random(256, 256), 8)
		for _, way := range []string{"host", "resident"} {
			b.Run(fmt.Sprint(name, "/", way), func(b *testing.B) {
				ways[way]()
				before := nettest.Counters(device)
				for b.Loop() {
					ways[way]()
				}
				after, runs := nettest.Counters(device), float64(b.N)
				b.ReportMetric(float64(after.Uploaded-before.Uploaded)/1e6/runs, "MB-up/op")
				b.ReportMetric(float64(after.Downloaded-before.Downloaded)/1e6/runs, "MB-down/op")
				b.ReportMetric(float64(after.Waits-before.Waits)/runs, "waits/op")
			})
		}
	}
}

func TestAChainMovesOnlyItsEnds(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		x := random(40, 8)
		ways := chains(t, device, x, random(8, 8), 9)
		want, before := ways["host"](), nettest.Counters(device)
		expect.Equal(t, ways["resident"](), want)
		if after := nettest.Counters(device); device.Vulkan() != nil {
			expect.Equal(t, []int{after.Uploaded - before.Uploaded, after.Downloaded - before.Downloaded}, []int{4 * len(x.Values), 4 * len(x.Values)})
			expect.Equal(t, after.Waits-before.Waits, 1)
		}
	})
}
