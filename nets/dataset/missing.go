package dataset

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/scaling"
)

const missingHint = table.MissingHint

func isGap(v float32) bool { return !scaling.Finite(v) }

// hasGapOrFill is quick, since most arrays have neither.
func hasGapOrFill(values []float32) bool {
	// Without the sign, the order of the bits is that of the sizes, with NaN last. The sum carries into the sign from the limit on.
	const signs = 1<<63 | 1<<31
	toLimit, carries := uint64(1<<31-math.Float32bits(missing.FillSize))*(1<<32+1), uint64(0)
	sum := func(pair uint64) uint64 { return pair&^signs + toLimit }
	pair := func(raw []byte) uint64 { return sum(binary.NativeEndian.Uint64(raw)) }
	for raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values)); len(raw) >= 32; raw = raw[32:] {
		carries |= pair(raw[:8]) | pair(raw[8:16]) | pair(raw[16:24]) | pair(raw[24:32])
	}
	for _, v := range values[len(values)&^7:] {
		carries |= sum(uint64(math.Float32bits(v)))
	}
	return carries&signs != 0
}

func (b *Batch) markAbsent(row, rows int) {
	if b.Absent == nil {
		b.Absent = make([]bool, rows)
	}
	b.Absent[row] = true
}

// present returns the values of the rows that are not absent, from a batch that still holds all.
func (b *Batch) present(features int) (values []float32) {
	if b.Absent == nil {
		return b.Values
	}
	for row, absent := range b.Absent {
		if !absent {
			values = append(values, b.Values[row*features:][:features]...)
		}
	}
	return values
}

func (r *Reader) notePassed(path string, passed table.EmptyRecords, what string) {
	const cure = "with --missing skip, later results keep their rows"
	if passed.Count == 1 {
		r.noteOn(path, "passed over 1 %s, at line %d; %s", what, passed.FirstLine, cure)
	} else if passed.Count > 1 {
		r.noteOn(path, "passed over %d %ss, the first at line %d; %s", passed.Count, what, passed.FirstLine, cure)
	}
}

// resolveGaps skips or fills what is missing, and takes the absent rows out of the matrix.
func (r *Reader) resolveGaps(b *Batch) {
	if r.options.Missing == Refuse && b.Absent == nil {
		return
	}
	kept := 0
	for i := range b.Rows {
		if b.Absent != nil && b.Absent[i] {
			continue
		}
		row := b.Row(i)
		if b.unlabelled(i) && len(r.options.Masks) == 0 || r.skips(row) {
			b.markAbsent(i, b.Rows)
			r.report.SkippedRows++
			continue
		}
		if r.options.Missing == Mean && r.options.Model != nil {
			r.report.FilledValues += scaling.Fill(b.Matrix, i, r.schema.Means, r.schema.Precise)
		}
		for j := 0; r.options.Missing == Keep && j < len(row); j++ {
			if isGap(row[j]) {
				row[j], b.Gaps = float32(math.NaN()), true
			}
		}
		copy(b.Row(kept), row)
		if b.Labels != nil {
			b.Labels[kept] = b.Labels[i]
		}
		for _, column := range b.Targets {
			column[kept] = column[i]
		}
		for _, feature := range r.precise {
			if remainders := b.Remainders[feature]; remainders != nil {
				remainders[kept] = remainders[i]
			}
		}
		kept++
	}
	b.Matrix = b.Slice(0, kept)
	if b.Labels != nil {
		b.Labels = b.Labels[:kept]
	}
	for t, column := range b.Targets {
		b.Targets[t] = column[:kept]
	}
}

func (r *Reader) skips(row []float32) bool {
	if r.options.Missing == Keep {
		return !slices.ContainsFunc(row, scaling.Finite)
	}
	return r.options.Missing == Skip && slices.ContainsFunc(row, isGap)
}

// summarise takes rows whose gaps may be left to fill, and makes each of those NaN.
func (r *Reader) summarise(ctx context.Context, x nets.Matrix) (scaling.Totals, error) {
	for i := 0; r.options.Missing == Mean && i < len(x.Values); i++ {
		if isGap(x.Values[i]) {
			x.Values[i] = float32(math.NaN())
		}
	}
	x.Gaps = true
	return scaling.Summarise(ctx, x)
}

// gapFiller holds the training rows' own means.
type gapFiller struct {
	means      []float32
	remainders map[int]float64
}

// settleGaps follows the last of so many training rows. It returns nil unless gaps are to be filled.
func (r *Reader) settleGaps(totals scaling.Totals, rows int) (*gapFiller, error) {
	filler := &gapFiller{remainders: map[int]float64{}}
	for j, f := range totals.Features {
		if f.Rows == 0 {
			purpose := map[Missing]string{Mean: " to take a mean of"}[r.options.Missing]
			return nil, filename.Wrap(r.files[0].path, fmt.Errorf("%s has no values%s; leave it out with --ignore", r.featureName(j), purpose))
		}
		mean := float32(f.Mean)
		if precise, has := totals.Precise[j]; has {
			filler.remainders[j] = precise.Base - float64(mean) + precise.Mean
		}
		if r.isCategorical(j) { // filled once it is expanded
			mean = float32(math.NaN())
		}
		if filler.means = append(filler.means, mean); r.options.Missing == Mean {
			r.report.FilledValues += rows - f.Rows
		}
	}
	if r.options.Missing != Mean {
		return nil, nil
	}
	return filler, nil
}

func (f *gapFiller) fill(x nets.Matrix) {
	for i := 0; f != nil && i < x.Rows; i++ {
		scaling.Fill(x, i, f.means, f.remainders)
	}
}
