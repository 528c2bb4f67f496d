package dataset

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestRowsThatCannotFitAreRefusedFromTheirFirstPart(t *testing.T) {
	t.Chdir(t.TempDir())
	defer func(actual func() float64) { machineMemory = actual }(machineMemory)
	if actual := machineMemory(); actual < 1e8 || actual > 1e15 {
		t.Errorf("the machine has %g bytes", actual)
	}
	machineMemory = func() float64 { return 100e6 }
	header := fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1000000, 10)}")
	for _, name := range []string{"a.npy", "b.npy"} {
		expect.Must(0, os.WriteFile(name, []byte(header), 0o600))
		expect.Must(0, os.Truncate(name, 128+40e6))
	}
	for _, name := range []string{"a.csv", "b.csv"} {
		expect.Must(0, os.WriteFile(name, []byte(strings.Repeat("1,2,3,4,5,6,7,8,9,0\n", 1e6)), 0o600))
	}
	for paths, want := range map[string]string{
		"a.npy":       "<nil>",
		"a.npy b.npy": "a.npy: the training data needs about 0.16 GB, and there are 0.1 GB of memory; Options.Memory=SIZE trains",
		"a.csv b.csv": "b.csv: the training data needs over 0.1",
		// A text reader reads ahead, so the estimate is low by a varying share.
		strings.Repeat("a.csv ", 8): "a.csv: the training data needs about",
	} {
		if _, _, err := Load(t.Context(), strings.Fields(paths), Options{}); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", paths, err)
		}
	}
	for kept, want := range map[bool]string{false: "<nil>", true: "a.npy: the training data needs about 0.16 GB"} {
		if _, _, err := Load(t.Context(), []string{"a.npy", "b.npy"}, Options{Compact: true, Kept: kept}); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("compact, and kept is %v: %v", kept, err)
		}
	}
}
