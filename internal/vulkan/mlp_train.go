package vulkan

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// trainer holds what every scheme of training shares.
type trainer struct {
	layered
	training kernel.MLPTraining
	scheme   scheme
	examples chunks
	steps    int
	feed

	losses, gradients, kept          []scratch // for each group of nets
	deltas                           [2]scratch
	decays, means, standings, chosen scratch
}

// scheme is a way to take rows through a group of nets.
type scheme interface {
	// planes is the values of state for each parameter. The first three are those of [kernel.MLPState].
	planes() int
	// maxRows is the most rows that a run may have, if it starts at a place in the epoch.
	maxRows(place int) int
	// slots is the number of parts that a net's loss is kept in.
	slots() int
	learn(s *stream, epochs int)
	present(s *stream, group int, r run)
}

func (b *backend) NewMLPTrainer(training kernel.MLPTraining, examples kernel.Input[float32], state kernel.MLPState) (kernel.MLPTrainer, error) {
	t := &trainer{layered: layered{backend: b, Layers: training.Layers}, training: training, steps: state.Steps}
	var err error
	t.scheme, err = t.chooseScheme()
	if err != nil {
		return nil, err
	}
	s := t.open(state, t.variant())
	t.examples = s.feedChunks(inputOf(examples, t.ExampleStride()))
	t.sliceRows = min(t.sliceRows, t.examples.total)
	if products, ok := t.scheme.(*batched); ok {
		products.planSplits()
	}
	return finishSetup[kernel.MLPTrainer](s, t)
}

// open follows the choice of a scheme, and starts putting the nets on the device.
func (t *trainer) open(state kernel.MLPState, used variant) *stream {
	t.layered = t.newLayered(t.Layers, t.training.Nets, t.training.Nets, t.scheme.planes())
	t.losses, t.gradients, t.kept = make([]scratch, len(t.netGroups)), make([]scratch, len(t.netGroups)), make([]scratch, len(t.netGroups))
	t.order.rows = largestBinding(t.device) / 4
	s, planes := t.newStream(context.Background(), &t.pacer), state.Planes()
	s.check(used)
	s.upload(&t.decays, raw(t.training.Decays()))
	t.uploadState(s, planes[:]...)
	return s
}

func (t *trainer) Keep(ctx context.Context, chosen []bool) error {
	s, flags := t.newStream(ctx, &t.pacer), make([]uint32, len(chosen))
	for net := range flags {
		flags[net] = uint32(oneIf(chosen[net]))
	}
	s.upload(&t.chosen, raw(flags))
	t.keepChosen(s)
	return s.finish()
}

func (t *trainer) keepChosen(s *stream) {
	for i, g := range t.netGroups {
		s.reserve(&t.kept[i], g.nets*t.Parameters())
		push := mlpKeepPush{parameters: t.Parameters(), nets: g.nets, netStride: t.netStride, firstNet: g.first}
		mlpKeep.on(s, none{}).items(g.nets*t.Parameters(), 8, push, g.state, t.chosen, t.kept[i])
	}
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
	closeAll(slices.Concat(t.examples.buffers, t.order.buffers, t.losses, t.gradients, t.kept, t.deltas[:],
		[]scratch{t.cursor, t.staged, t.decays, t.means, t.standings, t.chosen})...)
}
