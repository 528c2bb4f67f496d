package dataset

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/message"
)

var (
	memoryHint       = message.New("%s trains som, kmeans, fuzzyart, artmap and mlp on any number of rows", message.Set("Options.Memory", "SIZE"))
	errTooMuchToLoad = fmt.Errorf("the training data passes the limit of %d values; %w", limits.TrainingValues, memoryHint)
	// errPastBound makes Load turn to a stream.
	errPastBound = errors.New("the rows pass the bound on memory")
)

// machineMemory is the least of the machine's bytes and those that its container or batch job may use.
var machineMemory = sync.OnceValue(func() float64 {
	least := math.Inf(1)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil {
			least = min(least, float64(bytes))
		}
	}
	return least
})

// heldCopies is how many times over rows are held: as they were read, and joined or scaled.
const heldCopies = 2

// bytesBeforeEstimate is how many bytes of rows are read before the machine's memory is asked for, and the rest are estimated.
const bytesBeforeEstimate = 16 << 20

// checkMemory refuses to hold a number of rows of some features, with their labels or targets and columns of identifiers.
func checkMemory(o *Options, rows, features int, truth truth, ids int) error {
	const stringBytes = 16
	bytes, tooMany := 4*float64(rows)*float64(features), rows > limits.TrainingValues/features
	others := float64(rows) * float64(2*stringBytes*ids+8*truth.Targets+map[bool]int{true: stringBytes}[truth.Labels])
	switch bounded := o.streams() && o.Memory > 0; {
	case bounded && (tooMany || heldCopies*bytes+others > float64(o.Memory)):
		return errPastBound
	case tooMany:
		return errTooMuchToLoad
	case bytes > bytesBeforeEstimate && heldCopies*bytes > machineMemory():
		return errTooLittleMemory("over", heldCopies*bytes)
	}
	return nil
}

func errTooLittleMemory(qualifier string, bytes float64) error {
	return fmt.Errorf("the training data needs %s %.3g GB, and there are %.3g GB of memory; %w", qualifier, bytes/1e9, machineMemory()/1e9, memoryHint)
}

// checkEstimate refuses early the rows that plainly will not fit. It estimates their number from the files' sizes, and from the
// rows so far, of which inFile are the open file's. An array's count is exact, and any other must be twice too much.
func checkEstimate(all *inputs, last *batch.Batch, inFile, rows int) error {
	in, progress := all.open, last.Progress*float64(len(all.files))-float64(last.File)
	if progress <= 0 || last.Absent != nil || in.source.File == nil {
		return nil
	}
	ofFile, isArray := float64(inFile)/progress, in.source.Format == source.Array
	estimate, kind := float64(rows-inFile)+ofFile, strings.ToLower(filepath.Ext(in.path))
	if isArray || slices.Contains([]string{".csv", ".tsv", ".txt"}, kind) {
		for _, later := range in.later {
			if info, err := os.Stat(later.path); err == nil && strings.ToLower(filepath.Ext(later.path)) == kind {
				estimate += ofFile * float64(info.Size()) / float64(in.source.File.Size())
			}
		}
	}
	margin := 2.0
	if isArray {
		margin = 1
	}
	switch bytes := 4 * estimate * float64(all.features.Width()); {
	case heldCopies*bytes > margin*machineMemory():
		return errTooLittleMemory("about", heldCopies*bytes)
	case bytes/4 > margin*limits.TrainingValues:
		return errTooMuchToLoad
	}
	return nil
}
