package vulkan

import "github.com/vkann/vkann/internal/kernel"

// feed brings a trainer's examples to its scheme. What changes from step to step is in a cursor on the device.
type feed struct {
	cursor, staged scratch
	order          chunks // of the next rounds; its total is 0 for the examples' own order

	runs      int  // presented so far, those in replays included
	replaying bool // an outer loop is being recorded for replay
}

// cursor is as in glsl/mlp_cursor.glsl. The host sets only its step.
type cursor struct{ _, step, _, _, _ int }

// lastStep is where the cursor stops counting.
const lastStep = 1 << 20

// run is rows that are contiguous on the device.
type run struct {
	examples    scratch
	first, rows int
	learn       bool
	place       int // of the first row in its epoch
}

func (t *trainer) uploadOrder(s *stream, order []int32) {
	t.order.total = len(order)
	for i := range ceilDiv(len(order), t.order.rows) {
		if i == len(t.order.buffers) {
			t.order.buffers = append(t.order.buffers, scratch{})
		}
		s.upload(&t.order.buffers[i], raw(order[i*t.order.rows:][:t.order.count(i)]))
	}
}

// period is the rows after which the cursor is back at the start of the order.
func (t *trainer) period() int { return max(t.order.total, t.training.Rows) }

// repeat records a loop. The outermost loop whose body fits a submission is replayed.
func (t *trainer) repeat(s *stream, times int, body func()) {
	if times == 0 {
		return
	}
	before := t.runs
	body()
	runs := t.runs - before
	if t.replaying || runs*len(t.netGroups)*(4*t.Count()+2) > maxCommands {
		for i := 1; i < times && s.err == nil; i++ {
			body()
		}
		return
	}
	t.replaying = true
	s.repeat(times-1, body)
	t.replaying, t.runs = false, before+times*runs
}

// learnRows presents the rows between two places, which may run on through later epochs.
// Gathered rows come from the cursor, and then the places say only where the batches end.
func (t *trainer) learnRows(s *stream, from, to int, gathered bool) {
	c := t.training
	stepsBefore := func(place int) int { return place/c.Rows*c.StepsPerEpoch() + place%c.Rows/c.Batch }
	for done := from; done < to && s.err == nil; {
		r := run{learn: true, place: done % c.Rows}
		r.rows = min(t.scheme.maxRows(r.place), to-done)
		if gathered {
			t.gather(s, &r)
		} else {
			r.rows = min(r.rows, c.Rows-r.place)
			t.locate(&r, r.place)
		}
		if gathered || c.Optimizer == kernel.Adam { // a batch's first product needs no barrier after this
			t.advance(s, mlpAdvancePush{rows: r.rows, steps: stepsBefore(done+r.rows) - stepsBefore(done)})
		}
		t.present(s, r)
		done += r.rows
	}
}

func (t *trainer) measureRows(s *stream, first, count int) {
	for done := 0; done < count && s.err == nil; {
		r := run{rows: min(t.scheme.maxRows(-1), count-done)}
		t.locate(&r, first+done)
		t.present(s, r)
		done += r.rows
	}
}

func (t *trainer) advance(s *stream, by mlpAdvancePush) {
	by.period = t.period()
	mlpAdvance.withLanes(s, 1, none{}).items(1, 1, by, t.cursor)
}

// locate starts a run at an example, and ends it with that example's chunk.
func (t *trainer) locate(r *run, row int) {
	r.examples, r.first = t.examples.buffers[row/t.examples.rows], row%t.examples.rows
	r.rows = min(r.rows, t.examples.rows-r.first)
}

// gather copies a run's rows into one contiguous buffer.
func (t *trainer) gather(s *stream, r *run) {
	push := mlpGatherPush{quads: t.ExampleStride() / 4, rows: r.rows, period: t.period()}
	s.reserve(&t.staged, 4*push.quads*r.rows)
	for part := range max(1, ceilDiv(t.order.total, t.order.rows)) {
		order := t.cursor // only to fill the binding
		if t.order.total > 0 {
			order, push.orderStart, push.orderRows = t.order.buffers[part], part*t.order.rows, t.order.count(part)
		}
		for i, chunk := range t.examples.buffers {
			push.chunkStart, push.chunkRows = i*t.examples.rows, t.examples.count(i)
			mlpGather.on(s, none{}).items(r.rows*push.quads, 16, push, chunk, order, t.cursor, t.staged)
		}
	}
	r.examples = t.staged
}

func (t *trainer) present(s *stream, r run) {
	t.runs++
	for i := range t.netGroups {
		t.scheme.present(s, i, r)
	}
}
