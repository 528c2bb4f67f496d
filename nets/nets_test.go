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
)

func TestADevicesNameOpensItAgain(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		if again := nettest.Open(t, strings.Fields(device.Name())[0]); again.Name() != device.Name() {
			t.Errorf("%s became %s", device.Name(), again.Name())
		}
	})
	for _, name := range []string{"", "gpu", "vulkan:", "vulkan:-1"} {
		if _, err := nets.Open(name); !errors.Is(err, nets.ErrDeviceName) {
			t.Errorf("%q: %v", name, err)
		}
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
	expect.Equal(t, nets.Data{}.Append(data.Slice(0, 1)).Append(data.Subset([]int{1, 2})), data)

	bare := nettest.Table(1, 0)
	mixed := bare.Append(data.Slice(1, 2)).Append(bare)
	expect.Equal(t, fmt.Sprintf("%v %v %v %q %q %q", mixed.Values, mixed.Remainders, mixed.Targets, mixed.Labels, mixed.Groups, mixed.IDs),
		`[0 2 0] map[0:[0 0.2 0]] [[NaN 5 NaN]] ["" "b" ""] ["" "y" ""] [{"id" ["" "8" ""]}]`)
}
