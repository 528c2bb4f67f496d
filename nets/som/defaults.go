package som

import (
	"cmp"
	"math"
)

// Run is the schedule that a training run used, with every default filled in.
type Run struct {
	Epochs int   `json:"epochs"`
	Radius Decay `json:"radius"`
	Rate   Decay `json:"rate,omitzero"`
	// Steps is set for a map that a [Learner] started from nothing: the rows over which the radius and the rate fall.
	Steps int `json:"steps,omitempty"`
}

// Past these a default map costs more time than it shows: a picture's map is its palette.
const mostDefaultUnits, mostDefaultColors = 900, 256

// chooseGrid gives about 5√rows units, with sides in the ratio of the data's two main spreads.
func (c *Config) chooseGrid(rows, mostUnits int, spreads [2]float64) {
	units, ratio := min(5*math.Sqrt(float64(rows)), float64(mostUnits)), 2.0
	if spreads[1] > 0 {
		ratio = min(ratio, spreads[0]/spreads[1])
	}
	c.Height = max(2, int(math.Round(math.Sqrt(units/ratio/c.lattice().RowStep()))))
	if c.Topology == Hex && c.Toroidal {
		c.Height += c.Height % 2
	}
	c.Width = max(2, int(math.Round(units/float64(c.Height))))
}

// chooseForCytometry gives cells FlowSOM's grid and linkage.
func (c *Config) chooseForCytometry() {
	const side = 10
	if c.Width == 0 && c.Height == 0 {
		c.Width, c.Height = side, side
	}
	c.chooseLinkageOfCells()
}

// chooseLinkageOfCells takes average linkage, since Ward's method would split the large populations before it kept the rare ones apart.
func (c *Config) chooseLinkageOfCells() {
	if c.Clusters != 0 {
		c.Linkage = cmp.Or(c.Linkage, Average)
	}
}

const finalRate = 0.01

// chooseRun starts wide enough to unfold the map, and ends with the nearest neighbours still pulling. For cells it ends with none, as
// FlowSOM does: pulled units lie between the populations, where they take the clusters that the rare ones need.
func (c Config) chooseRun(rows int, resuming, cells bool) Run {
	side := float64(max(c.Width, c.Height))
	run := Run{Epochs: 40, Radius: Decay{side / 4, 0.6}}
	if c.Init != PCA {
		run.Radius.From = side / 2
	}
	if c.Toroidal { // half way round is as far as there is
		run.Radius.From /= 2
	}
	if c.Neighborhood == Box {
		run.Radius = Decay{1.5 * run.Radius.From, 1}
	}
	run.Radius.From = max(run.Radius.From, 1.5)
	if cells {
		run.Radius.To = 0
	}
	if c.Mode == Online {
		steps := min(max(200*c.Width*c.Height, 5000), 200_000)
		run.Epochs, run.Rate = (steps+rows-1)/rows, Decay{0.5, finalRate}
	}
	if resuming {
		run.Radius.From, run.Rate.From, run.Epochs = run.Radius.To, 5*run.Rate.To, (run.Epochs+3)/4
	}

	run.Epochs = cmp.Or(c.Epochs, run.Epochs)
	if c.Radius != nil {
		run.Radius = *c.Radius
	}
	if c.Rate != nil && c.Mode == Online {
		run.Rate = *c.Rate
	}
	return run
}
