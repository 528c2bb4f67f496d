package mlp

import (
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestTheStoppingRuleOnKnownCurves(t *testing.T) {
	valley := func(at float64) func(float64) float64 {
		return func(epoch float64) float64 { return 1 + math.Abs(epoch-at)/10 }
	}
	falling := func(epoch float64) float64 { return 1 / epoch }
	for name, c := range map[string]struct {
		rows          int
		config        Config
		loss          func(epoch float64) float64
		tried, chosen int
	}{
		"large: 10 epochs of patience":      {1e6, Config{}, valley(3), 13, 3},
		"large: the patience grows":         {1e6, Config{}, valley(60), 90, 60},
		"large: the whole budget":           {1e6, Config{}, falling, 100, 200},
		"large: tiny gains do not count":    {1e6, Config{}, func(epoch float64) float64 { return 1 - epoch/1e5 }, 11, 3},
		"large: a full batch costs no more": {1e6, Config{Optimizer: RPROP}, falling, 100, 200},
		"small: 500 steps of patience":      {400, Config{}, valley(30), 280, 30},
		"small: 3,000 steps":                {400, Config{}, falling, 750, 1500},
		"small batches":                     {400, Config{Batch: 4}, falling, 100, 200},
		"a dip on the valley's floor": {4000, Config{}, func(epoch float64) float64 {
			return max(1, 4/epoch, epoch/25) - 0.005*math.Exp(-(epoch-24)*(epoch-24))
		}, 49, 10},
		"learned by heart, and rising":      {100, Config{}, func(epoch float64) float64 { return epoch }, 51, 20},
		"learned by heart, and falling":     {100, Config{}, func(epoch float64) float64 { return 200 - epoch }, 40, 200},
		"a loss that is flat from half way": {100, Config{}, func(epoch float64) float64 { return max(1, 100/epoch) - epoch/2e5 }, 1500, 397},
		"20 steps at least":                 {100, Config{}, func(epoch float64) float64 { return 1 + math.Log(epoch) }, 520, 20},
		"a plateau":                         {100, Config{}, func(epoch float64) float64 { return min(1, 400/epoch) }, 1500, 3000},
		"a given patience":                  {100, Config{Patience: 4}, valley(60), 64, 60},
		"a patience past the limit":         {1e6, Config{Patience: math.MaxInt}, valley(30), 100, 30},
		"late divergence":                   {1e6, Config{}, func(epoch float64) float64 { return 1 + math.Sqrt(5-epoch) }, 6, 5},
	} {
		rule, search := c.config.stopping(c.rows), &Search{HeldOut: c.rows / 5}
		for search.Epochs == 0 {
			rule.add(search, Point{Epoch: search.Tried + 1, Loss: 1, Validation: c.loss(float64(search.Tried + 1))})
		}
		if search.Tried != c.tried || search.Epochs != c.chosen {
			t.Errorf("%s: it chose %d epochs after %d, want %d after %d", name, search.Epochs, search.Tried, c.chosen, c.tried)
		}
		expect.Equal(t, len(search.Curve) <= 200 && search.isSound(), true)
	}
}
