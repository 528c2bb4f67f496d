package dataset

import (
	"math"
	"os"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
)

// EstimateRows guesses how many rows or pixels some files give a model, from their sizes and the pictures' headers.
// It errs on the high side, and is +Inf for a pipe, which may never end.
func EstimateRows(files []string, schema nets.Schema) (rows float64) {
	const enough = 64 // files to look at, which then stand for the others
	if len(files) > enough {
		return EstimateRows(files[:enough], schema) * float64(len(files)) / enough
	}
	for _, path := range files {
		info, err := os.Stat(path)
		if err != nil || path == filename.Stdin || !info.Mode().IsRegular() {
			return math.Inf(1)
		}
		switch pixels := ImagePixels(path); {
		case pixels > 0 && schema.Pattern == nets.Image:
			rows++
		case pixels > 0:
			rows += float64(pixels)
		default: // even a compressed file takes about a byte for each value
			rows += float64(info.Size()) / float64(len(schema.Means))
		}
	}
	return rows
}
