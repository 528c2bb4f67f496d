package kinds

import (
	"image/color"
	"math"
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets/parzen"
)

func (m parzenModel) flagsAnomalies() bool { return m.model.Config().Contamination > 0 }

// warnIfOwnRowsPass is for a window so narrow that its peak alone, 1/(N·(2πσ²)^(F/2)), is above the threshold.
func warnIfOwnRowsPass(c *console.Console, m *parzen.Model) {
	config, features := m.Config(), float64(len(m.Schema().Means))
	if peak := -math.Log(float64(m.Len())) - features/2*math.Log(2*math.Pi*config.Sigma*config.Sigma); config.Contamination > 0 && peak >= m.Threshold() {
		c.Warn("the threshold is for new rows: no training row will be flagged, since each lies under its own window; to search these rows, train on a part of them")
	}
}

func (m parzenModel) anomalies() *trained.Grouping {
	if !m.flagsAnomalies() {
		return nil
	}
	labelled, threshold := m.supervised(), float32(m.model.Threshold()) // rounded as the densities are
	g := &trained.Grouping{Column: "anomaly", Of: func(p trained.Prediction) []int32 {
		densities := p.Scores
		if labelled {
			densities = p.LogDensities
		}
		flags := make([]int32, len(densities))
		for i, density := range densities {
			if density < threshold {
				flags[i] = 1
			}
		}
		return flags
	}}
	if !labelled {
		g.Map = func() trained.Model { return anomalyMap{m} }
	}
	return g
}

// anomalyMap describes a model without labels, with the flags 0 and 1 as its winners.
type anomalyMap struct{ parzenModel }

func (m anomalyMap) Legend() trained.Legend {
	return trained.Legend{
		Winners: 2, Columns: []string{"anomaly"}, Score: "log_density", Scoring: trained.LogDensity, Label: func(int) string { return "" },
		Cells: func(flag int) []string { return []string{strconv.Itoa(flag)} },
		Colors: func() []color.NRGBA {
			return []color.NRGBA{{R: 225, G: 225, B: 225, A: 255}, {R: 215, G: 25, B: 28, A: 255}}
		},
	}
}
