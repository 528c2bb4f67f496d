package dataset

import (
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/message"
)

// heldRows gathers the batches of all inputs, or a sample of their pixels.
type heldRows struct {
	inputs *inputs
	data   nets.Data // everything but the features' values, which are joined once their number is known
	// matrices has the values. Once the number of rows has been estimated, the first has room for them all, and takes the later batches.
	matrices   []nets.Matrix
	rowNumbers []int
	sample     *pixelSample
	estimated  bool // the rows have been estimated
}

// add takes a batch whose rows the survey has counted.
func (h *heldRows) add(b *batch.Batch, s *survey) error {
	o, f := h.inputs.options, h.inputs.features
	if b.First == 0 {
		h.sample = newSample(o.Sample, b)
	}
	switch {
	case h.sample != nil && b.Width == 0:
		return filename.Wrap(b.Path, message.New("a sample is taken of pixels, and these rows are not; give %s", sampleAll))
	case h.sample != nil:
		h.sample.add(b)
		return nil
	case b.Rows == 0:
		return nil
	}
	for k, id := range b.IDs {
		b.IDs[k].Cells = batch.Without(id.Cells, b.Absent)
	}
	h.hold(b.Matrix)
	h.number(b)
	h.data = h.data.Append(nets.Data{Matrix: nets.Matrix{Rows: b.Rows}, Labels: b.Labels, Targets: b.Targets, IDs: b.IDs, Groups: b.Groups})
	err := checkMemory(o, f, s.Rows, s.Truth, len(b.IDs))
	if err == nil && !o.streams() && !h.estimated && 4*float64(s.Rows)*float64(f.Width()) >= bytesBeforeEstimate {
		all := estimateRows(h.inputs, b, s.Rows)
		h.estimated, err = true, all.check(o, f)
		if room := all.room(f.Count); err == nil && room > s.Rows {
			h.matrices = []nets.Matrix{joined(h.matrices, room)}
		}
	}
	h.inputs.room = h.room()
	return filename.Wrap(b.Path, err)
}

// room is the spare capacity for the values of the next rows.
func (h *heldRows) room() []float32 {
	if !h.estimated || len(h.matrices) != 1 {
		return nil
	}
	values := h.matrices[0].Values
	return values[len(values):cap(values)]
}

func (h *heldRows) hold(x nets.Matrix) {
	if len(x.Values) <= len(h.room()) {
		h.matrices[0] = h.matrices[0].Append(x) // which copies nothing if x was read into the room
	} else {
		h.matrices = append(h.matrices, x)
	}
}

// joined copies some matrices into one that has room for a number of rows.
func joined(matrices []nets.Matrix, rows int) nets.Matrix {
	all := nets.Matrix{Values: large.Make[float32](rows * matrices[0].Cols)[:0], Remainders: map[int][]float64{}}
	for j := range matrices[0].Remainders {
		all.Remainders[j] = make([]float64, 0, rows)
	}
	for _, x := range matrices {
		all = all.Append(x)
	}
	return all
}

// number keeps each table row's place in the input, from the first row that is left out.
func (h *heldRows) number(b *batch.Batch) {
	if b.EventNumbers != nil {
		h.rowNumbers = append(h.rowNumbers, batch.Without(b.EventNumbers, b.Absent)...)
		return
	} else if b.Width > 0 || b.Absent == nil && b.First == h.data.Rows {
		return
	}
	if h.rowNumbers == nil {
		h.rowNumbers = seeded.Sequence(h.data.Rows)
	}
	for row := range max(b.Rows, len(b.Absent)) {
		if !b.IsAbsent(row) {
			h.rowNumbers = append(h.rowNumbers, b.First+row)
		}
	}
}

var sampleAll = message.Set("Options.Sample", "-1")

// join takes the number of rows that were added. It returns them, or their sample, and lets go of their batches.
func (h *heldRows) join(rows int) nets.Data {
	if s := h.sample; s != nil {
		h.data, h.matrices, rows = s.Data, []nets.Matrix{s.Matrix}, s.Rows
		if s.Rows < s.seen {
			text := message.New("took %d of %d pixels at random; %s takes every one", s.Rows, s.seen, sampleAll)
			h.inputs.log.Add(h.inputs.files[0].path, message.Finding{Check: "pixel-sample", Message: text, Options: []message.Option{sampleAll}})
		}
	}
	data := h.data
	data.RowNumbers = h.rowNumbers
	if rows == 0 {
		return data
	}
	data.Matrix = h.matrices[0]
	if !h.estimated || len(h.matrices) > 1 {
		data.Matrix = joined(h.matrices, rows)
	}
	data.Values = slices.Clip(data.Values)
	h.data, h.matrices, h.sample, h.inputs.room = nets.Data{}, nil, nil, nil
	return data
}
