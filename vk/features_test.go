//go:build vulkan

package vk

import (
	"errors"
	"os"
	"slices"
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

func TestAShaderGetsOnlyWhatTheDeviceWasOpenedWith(t *testing.T) {
	doubles, plain := expect.Must(os.ReadFile("testdata/doubles.spv")), open(t, Options{})
	newer, wider := slices.Clone(affine), slices.Clone(affine)
	newer[5] = 5   // the minor version
	wider[24] = 11 // the first capability
	for cause, code := range map[string][]byte{"needs float64 (Options.Float64)": doubles, "is SPIR-V 1.5": newer, "needs int64": wider} {
		_, err := plain.NewPipeline(code)
		expect.Refused(t, err, cause)
		expect.Equal(t, errors.Is(err, errors.ErrUnsupported), true)
	}

	d := open(t, Options{Float64: true})
	expect.Equal(t, [2]bool{plain.Features().Float64, d.Features().Float64}, [2]bool{false, true})
	values, commands := floats(d, 1e10, 3, 1e10), d.NewCommands()
	commands.Dispatch(expect.Must(d.NewPipeline(doubles)), one, nil, values.All())
	expect.Must(0, commands.Run())
	holds(t, values, 3)
}

// The stand-in offers the extensions, so that only the driver's name can keep the questions from being asked.
func TestCooperativeMatricesAreAskedOfKnownDriversAlone(t *testing.T) {
	for _, c := range []struct {
		name          string
		driver        uint32
		leastSubgroup uint32
		asked         bool
	}{
		{"NVIDIA H100 80GB HBM3", vktest.DriverNVIDIA, 32, true},
		{"Tesla T4", vktest.DriverNVIDIA, 32, true},
		{"NVIDIA GeForce GTX 1660", vktest.DriverNVIDIA, 32, false},
		{"NVIDIA T1000", vktest.DriverNVIDIA, 32, false},
		{"AMD Radeon RX 7900 XTX (RADV NAVI31)", vktest.DriverRADV, 32, true},
		{"AMD Radeon 860M", vktest.DriverAMDWindows, 32, false},
		{"AMD Radeon RX 6800", vktest.DriverAMDVLK, 32, false},
		{"Intel Arc A770", vktest.DriverANV, 8, false},
		{"Intel Arc B580", vktest.DriverANV, 16, true},
		{"a driver of next year", 999, 32, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			questions := vktest.OfferCooperativeMatrices(t, c.name, c.driver, c.leastSubgroup)
			d := expect.Must(Open(0, Options{CooperativeMatrices: true}))
			expect.Must(0, d.Close())
			expect.Equal(t, *questions > 0, c.asked)
		})
	}
}
