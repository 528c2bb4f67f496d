package vulkan

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// A net's state is four planes: its weights, the optimizer's two numbers, and the gradient so far.
const statePlanes, gradientPlane = 4, 3

// trainer holds what every scheme of training shares.
type trainer struct {
	layered
	training kernel.MLPTraining
	scheme   scheme
	examples chunks
	steps    int

	losses, kept                  []scratch // for each group of nets
	deltas                        [2]scratch
	order, staged, decays, chosen scratch
}

// scheme is a way to take a run of rows through a group of nets.
type scheme interface {
	// maxRows is the most rows that a run may have, if it starts at a place in the epoch.
	maxRows(place int) int
	// slots is the number of parts that a net's loss is kept in.
	slots() int
	present(s *stream, group int, r run)
}

// run is rows that are contiguous on the device.
type run struct {
	examples    scratch
	first, rows int
	learn       bool
	place       int // of the first row in its epoch
	step        int // that the first row counts towards
}

func (b *backend) NewMLPTrainer(training kernel.MLPTraining, examples []float32, state kernel.MLPState) (kernel.MLPTrainer, error) {
	t := &trainer{layered: b.newLayered(training.Layers, training.Nets, training.Nets, statePlanes), training: training, steps: state.Steps}
	t.losses, t.kept = make([]scratch, len(t.netGroups)), make([]scratch, len(t.netGroups))
	s, size := b.newStream(context.Background(), &t.pacer), t.Parameters()
	t.examples = s.uploadChunks(examples, t.ExampleStride())
	t.sliceRows = min(t.sliceRows, t.examples.total)
	if s.err == nil {
		t.scheme, s.err = t.chooseScheme()
	}
	s.upload(&t.decays, raw(training.Decays()))
	for i, g := range t.netGroups {
		planes := make([]float32, g.nets*t.netStride)
		for net := range g.nets {
			for p, plane := range state.Planes() {
				copy(planes[net*t.netStride+p*size:][:size], plane[(g.first+net)*size:])
			}
		}
		s.upload(&t.netGroups[i].state, raw(planes))
	}
	return finishSetup[kernel.MLPTrainer](s, t)
}

func (t *trainer) Learn(ctx context.Context, epochs int, order []int32, losses []float64) error {
	s, epochRows := t.begin(ctx), t.training.Rows
	if order == nil && epochs > 1 && t.scheme.maxRows(0) > epochRows { // gathered, many short epochs are one run
		order = make([]int32, epochs*epochRows)
		for i := range order {
			order[i] = int32(i % epochRows)
		}
	}
	const window = chunkBytes / 4 // of the order on the device
	for done := 0; done < epochs*epochRows && s.err == nil; {
		r := run{learn: true, place: done % epochRows}
		r.step = t.steps + done/epochRows*t.training.StepsPerEpoch() + r.place/t.training.Batch
		r.rows = min(t.scheme.maxRows(r.place), epochs*epochRows-done)
		if order == nil {
			r.rows = min(r.rows, epochRows-r.place)
			t.locate(&r, r.place)
		} else {
			if done%window == 0 {
				s.upload(&t.order, raw(order[done:min(len(order), done+window)]))
			}
			r.rows = min(r.rows, window-done%window)
			t.gather(s, &r, done%window)
		}
		t.present(s, r)
		done += r.rows
	}
	t.steps += epochs * t.training.StepsPerEpoch()
	return t.end(s, epochs*epochRows, losses)
}

func (t *trainer) Measure(ctx context.Context, first, count int, losses []float64) error {
	s := t.begin(ctx)
	for done := 0; done < count && s.err == nil; {
		r := run{rows: min(t.scheme.maxRows(-1), count-done)}
		t.locate(&r, first+done)
		t.present(s, r)
		done += r.rows
	}
	return t.end(s, count, losses)
}

// locate starts a run at an example, and ends it with that example's chunk.
func (t *trainer) locate(r *run, row int) {
	r.examples, r.first = t.examples.buffers[row/t.examples.rows], row%t.examples.rows
	r.rows = min(r.rows, t.examples.rows-r.first)
}

// gather copies a run's rows into one contiguous buffer.
func (t *trainer) gather(s *stream, r *run, first int) {
	quads := t.ExampleStride() / 4
	s.reserve(&t.staged, 4*quads*r.rows)
	for i, chunk := range t.examples.buffers {
		push := mlpGatherPush{quads: quads, first: first, rows: r.rows, chunkStart: i * t.examples.rows, chunkRows: t.examples.count(i)}
		mlpGather.on(s, none{}).items(r.rows*quads, 16, push, chunk, t.order, t.staged)
	}
	r.examples = t.staged
}

func (t *trainer) present(s *stream, r run) {
	for i := range t.netGroups {
		t.scheme.present(s, i, r)
	}
}

func (t *trainer) begin(ctx context.Context) *stream {
	s := t.newStream(ctx, &t.pacer)
	for i, g := range t.netGroups {
		s.zero(&t.losses[i], g.nets*t.scheme.slots())
	}
	return s
}

func (t *trainer) end(s *stream, rows int, losses []float64) error {
	clear(losses)
	for i, g := range t.netGroups {
		slots := make([]float32, g.nets*t.scheme.slots())
		s.read(t.losses[i], raw(slots))
		s.flush()
		for slot, loss := range slots {
			losses[g.first+slot/t.scheme.slots()] += float64(loss) / float64(rows)
		}
	}
	return s.finish()
}

func (t *trainer) Keep(ctx context.Context, chosen []bool) error {
	s, flags := t.newStream(ctx, &t.pacer), make([]uint32, len(chosen))
	for net := range flags {
		flags[net] = uint32(oneIf(chosen[net]))
	}
	s.upload(&t.chosen, raw(flags))
	for i, g := range t.netGroups {
		s.reserve(&t.kept[i], g.nets*t.Parameters())
		push := mlpKeepPush{parameters: t.Parameters(), nets: g.nets, firstNet: g.first}
		mlpKeep.on(s, none{}).items(g.nets*t.Parameters(), 8, push, g.state, t.chosen, t.kept[i])
	}
	return s.finish()
}

func (t *trainer) Kept() ([]float32, error) {
	s, weights := t.newStream(context.Background(), &t.pacer), make([]float32, t.training.Nets*t.Parameters())
	for i, g := range t.netGroups {
		if t.kept[i].Buffer != nil {
			s.read(t.kept[i], raw(weights[g.first*t.Parameters():][:g.nets*t.Parameters()]))
		}
	}
	return weights, s.finish()
}

func (t *trainer) State() (kernel.MLPState, error) {
	s, size := t.newStream(context.Background(), &t.pacer), t.Parameters()
	state := kernel.NewMLPState(t.training.Nets*size, t.steps)
	for _, g := range t.netGroups {
		planes := make([]float32, g.nets*t.netStride)
		s.read(g.state, raw(planes))
		s.flush()
		for net := range g.nets {
			for p, plane := range state.Planes() {
				copy(plane[(g.first+net)*size:][:size], planes[net*t.netStride+p*size:])
			}
		}
	}
	return state, s.finish()
}

func (t *trainer) Close() {
	t.layered.Close()
	closeAll(slices.Concat(t.examples.buffers, t.losses, t.kept, t.deltas[:], []scratch{t.order, t.staged, t.decays, t.chosen})...)
}
