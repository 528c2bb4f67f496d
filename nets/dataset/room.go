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
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

const memoryHint = "--memory SIZE trains som, kmeans, fuzzyart, artmap and mlp on any number of rows"

var (
	errTooMuchToLoad = fmt.Errorf("the training data passes the limit of %d values; %s", limits.TrainingValues, memoryHint)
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

func (o Options) streams() bool { return (o.Memory > 0 || o.Ranks != nil) && o.Sample <= 0 }

// valueBytes is the size of so many rows' features.
func (r *Reader) valueBytes(rows float64) float64 { return 4 * rows * float64(r.expandedFeatures()) }

// checkRoom is for the rows that are held so far, with so many columns of identifiers.
func (r *Reader) checkRoom(rows int, a answers, ids int) error {
	const stringBytes = 16
	bytes, tooMany := r.valueBytes(float64(rows)), rows > limits.TrainingValues/r.expandedFeatures()
	others := float64(rows) * float64(2*stringBytes*ids+8*a.Targets+map[bool]int{true: stringBytes}[a.Labels])
	switch bounded := r.options.streams() && r.options.Memory > 0; {
	case bounded && (tooMany || heldCopies*bytes+others > float64(r.options.Memory)):
		return errPastBound
	case tooMany:
		return errTooMuchToLoad
	case bytes > leastForeseen && heldCopies*bytes > machineMemory():
		return errNoRoom("over", heldCopies*bytes)
	}
	return nil
}

// leastForeseen is how many bytes of rows are read before the rest are judged by them.
const leastForeseen = 16 << 20

func errNoRoom(qualifier string, bytes float64) error {
	return fmt.Errorf("the training data needs %s %.3g GB, and there are %.3g GB of memory; %s", qualifier, bytes/1e9, machineMemory()/1e9, memoryHint)
}

// foreseeRoom judges all rows by those so far, where a file's size says how many it has. An array's count is
// exact, and an estimate must be twice too much.
func (r *Reader) foreseeRoom(last Batch, inFile, rows int) error {
	if r.options.streams() || r.foreseen || r.valueBytes(float64(rows)) < leastForeseen {
		return nil
	}
	r.foreseen = true
	progress := last.Progress*float64(len(r.files)) - float64(last.File)
	if progress <= 0 || last.Absent != nil || r.source.File == nil {
		return nil
	}
	ofFile := float64(inFile) / progress
	all := float64(rows-inFile) + ofFile
	if kind := strings.ToLower(filepath.Ext(r.path())); r.source.Format == source.Array || slices.Contains([]string{".csv", ".tsv", ".txt"}, kind) {
		for _, later := range r.files[r.opened:] {
			if info, err := os.Stat(later.path); err == nil && strings.ToLower(filepath.Ext(later.path)) == kind {
				all += ofFile * float64(info.Size()) / float64(r.source.File.Size())
			}
		}
	}
	doubt := 2.0
	if r.source.Format == source.Array {
		doubt = 1
	}
	switch bytes := r.valueBytes(all); {
	case heldCopies*bytes > doubt*machineMemory():
		return errNoRoom("about", heldCopies*bytes)
	case bytes/4 > doubt*limits.TrainingValues:
		return errTooMuchToLoad
	}
	return nil
}
