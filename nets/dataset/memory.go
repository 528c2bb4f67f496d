package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/machine"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/message"
)

var (
	memoryHint       = message.New("%s trains som, kmeans, fuzzyart, artmap and mlp on any number of rows", message.Set("Options.Memory", "SIZE"))
	errTooMuchToLoad = fmt.Errorf("the training data passes the limit of %d values; %w", limits.TrainingValues, memoryHint)
	// errPastBound makes Load turn to a stream.
	errPastBound = errors.New("the rows pass the bound on memory")
)

// machineMemory is a variable for the tests to set.
var machineMemory = machine.Memory

// heldCopies is how many times over rows are held, unless they are compact: as they were read, and as a net keeps them.
const heldCopies = 2

// neededBytes is what some rows' features take.
func neededBytes(o *Options, f *columns.Features, rows float64) float64 {
	switch {
	case o.Compact && o.Kept:
		return 4 * rows * float64(f.Count+f.Width())
	case o.Compact:
		return 4 * rows * float64(f.Count)
	}
	return heldCopies * 4 * rows * float64(f.Width())
}

// bytesBeforeEstimate is how many bytes of rows are read before the machine's memory is asked for, and the rest are estimated.
const bytesBeforeEstimate = 16 << 20

// checkMemory refuses to hold a number of rows, with their labels or targets and columns of identifiers.
func checkMemory(o *Options, f *columns.Features, rows int, truth truth, ids int) error {
	const stringBytes = 16
	bytes, tooMany := 4*float64(rows)*float64(f.Width()), rows > limits.TrainingValues/f.Width()
	others := float64(rows) * float64(2*stringBytes*ids+8*truth.Targets+map[bool]int{true: stringBytes}[truth.Labels])
	switch bounded := o.streams() && o.Memory > 0; {
	case bounded && (tooMany || heldCopies*bytes+others > float64(o.Memory)):
		return errPastBound
	case tooMany:
		return errTooMuchToLoad
	case bytes > bytesBeforeEstimate && neededBytes(o, f, float64(rows)) > machineMemory():
		return errTooLittleMemory("over", neededBytes(o, f, float64(rows)))
	}
	return nil
}

func errTooLittleMemory(qualifier string, bytes float64) error {
	return fmt.Errorf("the training data needs %s %.3g GB, and there are %.3g GB of memory; %w", qualifier, bytes/1e9, machineMemory()/1e9, memoryHint)
}

// rowEstimate is about how many rows all the inputs have. It is 0 if nothing shows that.
type rowEstimate struct {
	rows float64
	// exact is for arrays. trusted says that the rows of later files are likely to be in proportion to their sizes.
	exact, trusted bool
}

// estimateRows goes by the files' sizes, and by the rows so far.
func estimateRows(all *inputs, last *batch.Batch, rows int) rowEstimate {
	in, progress := all.open, last.Progress*float64(len(all.files))-float64(last.File)
	if all.study.rows > 0 {
		return rowEstimate{rows: float64(all.study.rows), exact: true, trusted: last.Absent == nil}
	} else if progress <= 0 || last.Absent != nil && in.scene {
		return rowEstimate{}
	}
	ofFile, kind := float64(in.rows)/progress, strings.ToLower(filepath.Ext(in.path))
	if in.frame != nil {
		return rowEstimate{rows: ofFile, exact: true, trusted: last.Absent == nil}
	}
	e := rowEstimate{rows: float64(rows-in.rows) + ofFile, exact: in.source.Format == source.Array}
	e.trusted = last.Absent == nil && in.source.File != nil && (e.exact || len(in.later) == 0 || slices.Contains([]string{".csv", ".tsv", ".txt"}, kind))
	own, err := os.Stat(in.path)
	for _, later := range in.later {
		if info, laterErr := os.Stat(later.path); cmp.Or(err, laterErr) == nil && own.Size() > 0 && strings.ToLower(filepath.Ext(later.path)) == kind {
			e.rows += ofFile * float64(info.Size()) / float64(own.Size())
		}
	}
	return e
}

// check refuses early the rows that plainly will not fit. Any count but an exact one must be twice too much.
func (e rowEstimate) check(o *Options, f *columns.Features) error {
	margin := 2.0
	if e.exact {
		margin = 1
	}
	switch bytes := neededBytes(o, f, e.rows); {
	case !e.trusted:
	case bytes > margin*machineMemory():
		return errTooLittleMemory("about", bytes)
	case e.rows*float64(f.Width()) > margin*limits.TrainingValues:
		return errTooMuchToLoad
	}
	return nil
}

// room is the number of rows to allocate for. Memory that they never fill is not touched, so it costs nothing. A text reader reads
// ahead, which makes its estimate low.
func (e rowEstimate) room(features int) int {
	margin := 1.5
	if e.exact {
		margin = 1.001
	}
	return int(min(margin*e.rows, min(limits.TrainingValues, machineMemory()/4)/float64(features)))
}
