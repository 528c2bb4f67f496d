//go:build linux

package geotiff

import (
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
)

func writeNoise(path string, side int, classes []Class) error {
	batch := dataset.Batch{Width: side, Height: side, Window: image.Rect(0, 0, side, side)}
	batch.Rows = side * side
	winners, random := make([]int32, batch.Rows), rand.New(rand.NewPCG(1, 2))
	for i := range winners {
		winners[i] = random.Int32N(int32(len(classes)))
	}
	w, err := Create(path, batch, Layout{Classes: classes})
	if err != nil {
		return err
	}
	if err := w.Write(batch, winners, nil); err != nil {
		_ = w.Close()
		return err
	}
	return w.Close()
}

func contents() map[string]string {
	files := map[string]string{}
	for _, name := range expect.Must(filepath.Glob("*")) {
		files[name] = string(expect.Must(os.ReadFile(name)))
	}
	return files
}

// withFileLimit fails every write past that many bytes of a file, as a full disk would.
func withFileLimit(bytes int, work func() error) error {
	var usual syscall.Rlimit
	expect.Must(0, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	expect.Must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(bytes), Max: usual.Max}))
	defer func() { expect.Must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
	return work()
}

// GDAL 3.13 reports no error for some of these lengths. $VKANN_GDAL chooses the GDAL.
func TestAWriteThatIsCutShortReplacesNothing(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	var many []Class // whose sidecar is longer than their raster
	for code := range 20 {
		many = append(many, Class{Code: code, Name: fmt.Sprint(code, strings.Repeat("x", 4000))})
	}
	for side, classes := range map[int][]Class{600: {{Code: 1, Name: "a"}, {Code: 2, Name: "b"}, {Code: 3, Name: "c"}}, 4: many} {
		t.Chdir(t.TempDir())
		expect.Must(0, writeNoise("map.tif", side, classes))
		expect.Must(0, os.WriteFile("map.tif.ovr", []byte("old"), 0o600))
		before := contents()
		longest := max(len(before["map.tif"]), len(before["map.tif.aux.xml"]))
		for _, short := range []int{10, 3000, 20_000, 50_000} {
			err := withFileLimit(longest-short, func() error { return writeNoise("map.tif", side, classes) })
			if err == nil || !maps.Equal(contents(), before) {
				t.Errorf("a side of %d, %d bytes short: %v, and %d files", side, short, err, len(contents()))
			}
		}
		expect.Must(0, writeNoise("map.tif", side, classes[:2]))
		expect.Equal(t, expect.Must(filepath.Glob("*")), []string{"map.tif", "map.tif.aux.xml"})
	}
}
