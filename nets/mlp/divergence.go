package mlp

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/vkann/vkann/nets/internal/model"
)

// Past these, training has diverged.
const (
	maxWeight, maxLoss = 1e12, 1e30
	maxGrowth          = 100 // of the loss, from a start of at least 1
)

func (r *run) errDiverged() error {
	return fmt.Errorf("%w by epoch %d: try a lower rate, such as %.1g, and scale the features",
		ErrDiverged, r.Epoch, min(r.training.Rate/10, defaultRates[r.training.Optimizer]))
}

func (s netStatus) lossLimit() float64 { return min(maxLoss, maxGrowth*max(1, s.Start)) }

func (r *run) lossAt(point, net int) float64 { return float64(r.curves[2*(point*len(r.Nets)+net)]) }

// markDiverged stops the nets that would be refused after the last epoch. With validation,
// patience stops them, and they get their best weights back.
func (r *run) markDiverged() error {
	if r.examples.heldOut > 0 {
		return nil
	}
	last, learning := len(r.Points)-1, false
	for k := range r.Nets {
		net := &r.Nets[k]
		net.Diverged = net.Diverged || r.staysHigh(k)
		learning = learning || !net.Diverged && r.lossAt(last, k) < net.Start/2
	}
	// Saturated units hide huge weights from the loss. Reading the weights is dear, so it is done ever more rarely.
	if learning || bits.OnesCount(uint(len(r.Points))) != 1 || !slices.ContainsFunc(r.Nets, r.running) {
		return nil
	}
	state, err := r.resident.State()
	for k, size := 0, r.training.Parameters(); k < len(r.Nets) && err == nil; k++ {
		r.Nets[k].Diverged = r.Nets[k].Diverged || !model.Within(state.Weights[k*size:][:size], maxWeight)
	}
	return err
}

// staysHigh tells divergence from a spike: the loss has been past its limit for some time, and has not halved.
func (r *run) staysHigh(net int) bool {
	const minPoints, minSteps = 3, 20
	last := len(r.Points) - 1
	for first := last; first >= 0 && r.lossAt(first, net) >= r.Nets[net].lossLimit(); first-- {
		if last-first+1 >= minPoints && (r.Epoch-r.Points[first])*r.training.StepsPerEpoch() >= minSteps {
			return r.lossAt(last, net) > r.lossAt(first, net)/2
		}
	}
	return false
}
