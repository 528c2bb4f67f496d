package nets_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

func TestADevicesNameOpensItAgain(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		expect.Equal(t, nettest.Open(t, strings.Fields(device.Name())[0]).Name(), device.Name())
	})
	for _, name := range []string{"", "gpu", "vulkan:", "vulkan:-1"} {
		_, err := nets.Open(name)
		expect.Is(t, err, nets.ErrDeviceName)
	}
}

// saver writes its text, and then returns its error.
type saver struct {
	text string
	err  error
}

func (s saver) Save(w io.Writer) error {
	_, err := io.WriteString(w, s.text)
	return errors.Join(err, s.err)
}

func TestAFailedSaveKeepsTheOldFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "model.bin")
	expect.Must(0, nets.SaveFile(path, saver{text: "whole"}))
	err := nets.SaveFile(path, saver{"half", io.ErrShortWrite})
	kept, entries := expect.Must(os.ReadFile(path)), expect.Must(os.ReadDir(folder))
	if !errors.Is(err, io.ErrShortWrite) || string(kept) != "whole" || len(entries) != 1 {
		t.Errorf("%v, %q, %v", err, kept, entries)
	}
}

func TestPartsOfDataKeepEveryColumn(t *testing.T) {
	data := nettest.Labelled("abc", nettest.Table(1, 1, 2, 3))
	data.Remainders, data.Targets = map[int][]float64{0: {0.1, 0.2, 0.3}}, [][]float64{{4, 5, 6}}
	data.Groups, data.IDs = []string{"x", "y", "z"}, []nets.IDColumn{{Name: "id", Cells: []string{"7", "8", "9"}}}
	data.RowNumbers = []int{0, 2, 5}
	expect.Equal(t, nets.Data{}.Append(data.Slice(0, 1)).Append(data.Subset([]int{1, 2})), data)

	bare := nettest.Table(1, 0)
	mixed := bare.Append(data.Slice(1, 2)).Append(bare)
	expect.Equal(t, fmt.Sprintf("%v %v %v %q %q %q", mixed.Values, mixed.Remainders, mixed.Targets, mixed.Labels, mixed.Groups, mixed.IDs),
		`[0 2 0] map[0:[0 0.2 0]] [[NaN 5 NaN]] ["" "b" ""] ["" "y" ""] [{"id" ["" "8" ""]}]`)
}

func TestRowsKeepTheirPlaceInTheInput(t *testing.T) {
	plain, skipped := nettest.Table(1, 1, 2, 3), nettest.Table(1, 4, 5)
	skipped.RowNumbers = []int{1, 3}
	expect.Equal(t, plain.Slice(1, 3).RowNumbers, []int{1, 2})
	expect.Equal(t, plain.Subset([]int{2, 0}).RowNumbers, []int{2, 0})
	expect.Equal(t, skipped.Subset([]int{1}).RowNumbers, []int{3})
	expect.Equal(t, plain.Append(plain).RowNumbers, nil)
	expect.Equal(t, plain.Append(skipped).RowNumbers, []int{0, 1, 2, 4, 6})
	expect.Equal(t, skipped.Append(plain).RowNumbers, []int{1, 3, 4, 5, 6})
	expect.Equal(t, plain.Subset([]int{0}).Append(plain.Slice(2, 3)).RowNumbers, []int{0, 2})
}

func TestAFittedScalingMapsRowsAsItsMethodSays(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), nettest.Labelled("ab", nettest.Table(2, 1, 7, 5, 9))
	for scale, want := range map[nets.Scale][]float32{
		{Method: nets.MinMax}: {0.5, -1.5, -0.25, -3.5}, {Method: nets.Standard}: {0, -4, -1.5, -8}, {Method: nets.Unit}: {0.6, 0.8, 0, 0},
		{Method: nets.Range, Low: 2, High: 10}: {0.125, 0.25, -0.25, -0.25}, {Method: nets.None}: {3, 4, 0, 0},
	} {
		scaling := nettest.Trained(knn.Train(t.Context(), device, data, knn.Config{K: 1, Scale: scale})).Scaling()
		expect.Equal(t, scaling.Scale, scale)
		expect.Within(t, 1e-7, scaling.Apply(nettest.Table(2, 3, 4, 0, 0).Matrix).Values, want...)
	}
}

func TestAMatrixThatCannotBeScaledCarriesItsError(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), nettest.Labelled("ab", nettest.Table(2, 1, 7, 5, 7))
	m := nettest.Trained(knn.Train(t.Context(), device, data, knn.Config{K: 1}))
	for want, x := range map[string]nets.Matrix{
		"3 features, and the scaling 2": m.Scaling().Apply(nettest.Table(3, 1, 2, 3).Matrix),
		"cannot have 1 values":          m.Scaling().Invert(nets.Matrix{Rows: 1, Cols: 2, Values: []float32{1}}).Slice(0, 1),
		"was not fitted":                (&nets.Scaling{Span: []float64{1, 1}}).Apply(data.Matrix),
		"needed in memory":              m.Scaling().Apply(nettest.Streamed(data, 0, nil).Matrix),
		"cannot follow rows of 2":       data.Matrix.Append(nettest.Table(1, 4).Matrix),
	} {
		_, predictErr := m.Predict(t.Context(), device, x)
		for _, err := range []error{x.Err(), predictErr, nettest.Failed(knn.Train(t.Context(), device, nets.Data{Matrix: x}, m.Config()))} {
			expect.Refused(t, err, want)
		}
	}
}
