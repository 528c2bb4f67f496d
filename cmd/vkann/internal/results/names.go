package results

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset"
)

// planMaps names and claims one map for each input. A flag's value is a folder or, for one input, a file.
func (w *Writer) planMaps(flag, value, suffix string, extensions ...string) ([]string, error) {
	paths := []string{value}
	switch {
	case value == "" || isFolder(value):
		paths = distinctStems(w.inputs)
		if w.Stack != nil {
			paths[0] = stemOfStack(w.Stack)
		}
		for i, stem := range paths {
			paths[i] = filepath.Join(value, stem+suffix+".png")
			if !slices.Contains(extensions, ".png") || slices.Contains(extensions, ".tif") && (w.Stack != nil || dataset.OnlyGDALReads(w.inputs[i])) {
				paths[i] = filepath.Join(value, stem+suffix+".tif")
			}
		}
	case len(w.inputs) > 1:
		return nil, fmt.Errorf("%w: with several pictures, %s must be a folder", ErrWrongOutput, flag)
	case !slices.Contains(extensions, strings.Replace(outputs.Extension(value), ".tiff", ".tif", 1)):
		return nil, fmt.Errorf("%w: for a picture, %s must end in %s, or be a folder", ErrWrongOutput, flag, strings.Join(extensions, " or "))
	}
	for _, path := range paths {
		if err := w.claimMap(path); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (w *Writer) claimMap(path string) error {
	if !outputs.IsGeoTIFF(path) {
		return w.Files.Claim(path, formatOf(path))
	}
	if err := gdal.Load(); err != nil {
		return fmt.Errorf("%s: GeoTIFF is written through GDAL, and %w", path, err)
	}
	return w.Files.ClaimGeoTIFF(path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1])
}

// formatOf is what `classify` writes under a name.
func formatOf(path string) outputs.Format {
	switch outputs.Extension(path) {
	case ".png":
		return outputs.PNG
	case ".tif", ".tiff":
		return outputs.GeoTIFF(path)
	case ".parquet":
		return outputs.Parquet
	case ".npy":
		return outputs.GrowingArray
	}
	return outputs.CSV
}

// stemOfStack is the words that all the files' names start with, or "stack". So the pattern that named the bands does not match their map too.
func stemOfStack(files []string) string {
	shared := filepath.Base(files[0])
	for _, file := range files {
		for !strings.HasPrefix(filepath.Base(file), shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return cmp.Or(shared[:max(0, strings.LastIndexAny(shared, "_-. "))], "stack")
}

// distinctStems gives each input its base name, with -2, -3 and so on for repeats.
// Names that differ only in case are repeats, as they are on Windows and macOS.
func distinctStems(inputs []string) []string {
	stems, owner := make([]string, len(inputs)), map[string]int{}
	for i, path := range slices.Backward(inputs) {
		base := strings.TrimSuffix(filepath.Base(path), ".gz")
		stems[i] = strings.TrimSuffix(base, filepath.Ext(base))
		if path == filename.Stdin {
			stems[i] = "stdin"
		}
		owner[strings.ToLower(stems[i])] = i + 1
	}
	tried := map[string]int{}
	for i, stem := range stems {
		for key := strings.ToLower(stem); owner[strings.ToLower(stems[i])] != i+1; {
			tried[key]++
			stems[i] = fmt.Sprintf("%s-%d", stem, tried[key]+1)
			if owner[strings.ToLower(stems[i])] == 0 {
				owner[strings.ToLower(stems[i])] = i + 1
			}
		}
	}
	return stems
}
