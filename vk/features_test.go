//go:build vulkan

package vk

import (
	"errors"
	"os"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk/vktest"
)

func TestMultiprocessorsAreCountedWhereTheDriverSays(t *testing.T) {
	for name, c := range map[string]struct {
		pose func(testing.TB)
		want int
	}{
		"neither": {func(testing.TB) {}, 0},
		"NVIDIA":  {func(t testing.TB) { vktest.PoseAsNVIDIA(t, 132) }, 132},
		"AMD":     {func(t testing.TB) { vktest.PoseAsAMD(t, 4, 2, 10) }, 80},
	} {
		t.Run(name, func(t *testing.T) {
			c.pose(t)
			f := open(t, Options{}).Features()
			if f.Multiprocessors != c.want || f.SubgroupSize < 4 || !f.SubgroupArithmetic || f.CooperativeMatrices != nil {
				t.Errorf("%+v", f)
			}
		})
	}
}

// make test runs this on Debian's lavapipe, and make test-all also with $VKANN_TEST_COOPERATIVE on one that has the extension.
func TestCooperativeMatrices(t *testing.T) {
	code := expect.Must(os.ReadFile("testdata/cooperative.spv"))
	if _, err := open(t, Options{}).NewPipeline(code, 8, 8, 8, 8); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("without the option: %v", err)
	}
	d := open(t, Options{CooperativeMatrices: true})
	features := d.Features()
	if len(features.CooperativeMatrices) == 0 && os.Getenv("VKANN_TEST_COOPERATIVE") != "" {
		t.Fatal("none were found on", d.Info())
	}
	for _, size := range features.CooperativeMatrices {
		m, n, k := size[0], size[1], size[2]
		factors, want := make([]float32, m*k+k*n), make([]float32, m*n)
		for i := range factors {
			factors[i] = float32(i * 37 % 201) // exact in float16, though the sums are not
		}
		for i := range m * n * k {
			want[i/k] += factors[i/k/n*k+i%k] * factors[m*k+i%k*n+i/k%n]
		}
		p := expect.Must(d.NewPipeline(code, uint32(features.SubgroupSize), uint32(m), uint32(n), uint32(k)))
		product, commands := expect.Must(d.NewBuffer(4*m*n)), d.NewCommands()
		commands.Dispatch(p, one, nil, floats(d, factors...).All(), product.All())
		expect.Must(0, commands.Run())
		holds(t, product, want...)
	}
}
