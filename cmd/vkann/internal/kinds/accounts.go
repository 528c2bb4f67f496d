package kinds

import (
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets/som"
)

// These are each kind's part of a report.

func (m artModel) Account() trained.Account {
	a := trained.Account{Name: "Fuzzy ART", Settings: []any{m.Config()},
		Method: "Fuzzy ART sorts rows into categories. A category is a box, with a range for each column, that grows to take in similar rows. " +
			"A row that fits no box well enough starts a new one, and the higher the vigilance, the smaller the boxes."}
	if m.Config().Supervised {
		a.Name, a.Method = "ARTMAP", "ARTMAP covers each class with categories. A category is a box, with a range for each column, "+
			"that grows to take in similar rows of its class. A new row gets the class of the box that fits it best."
	}
	if m.Config().MaxCategories == 0 {
		a.Settings = append(a.Settings, map[string]string{"max_categories": "no limit"})
	}
	if m.vigilance != m.Vigilance() {
		a.Settings = append(a.Settings, map[string]float64{"vigilance when measured": m.vigilance})
	}
	return a
}

func (m artModel) Groups() *trained.Groups {
	categories := m.Categories()
	g := &trained.Groups{One: "category", Many: "categories", Counted: "wins in training", Label: m.Label}
	for _, c := range categories {
		g.Counts = append(g.Counts, c.Patterns)
	}
	_, g.Centres = m.Export(true)
	g.Bounds = func(j, feature int) (low, high float32) {
		return categories[j].Low[feature], categories[j].High[feature]
	}
	return g
}

func (m somModel) Account() trained.Account {
	units, settings := groupsOf(m, "unit", "units"), []any{m.Config(), m.LastRun()}
	if m.Config().Clusters == som.AutoClusters {
		settings = append(settings, map[string]string{"clusters": "auto"})
	}
	return trained.Account{Name: "Self-organizing map", Settings: settings, Rows: total(units.Counts),
		Method: "A self-organizing map is a grid of units, each of which is a typical row. Training puts similar units next to each other, " +
			"so the grid is a flat picture of the data. A row belongs to the unit that is most like it.",
		Map: &trained.Map{Lattice: m.lattice(), Units: *units, UMatrix: m.UMatrix(), Clusters: m.Clusters(), Values: m.Values()}}
}

func (m somModel) Groups() *trained.Groups {
	if m.Clusters() == nil {
		return nil
	}
	return groupsOf(m.byCluster(), "cluster", "clusters")
}

func (m kMeansModel) Account() trained.Account {
	return trained.Account{Name: "k-means", Settings: []any{m.Config()}, Rows: total(m.Hits()),
		Method: "k-means splits the rows into a given number of clusters. Each has a centre, which is the mean of its rows, " +
			"and a row belongs to the cluster whose centre is nearest."}
}

func (m kMeansModel) Groups() *trained.Groups { return groupsOf(m, "cluster", "clusters") }

func (m mlpModel) Account() trained.Account {
	a := trained.Account{Name: "Multilayer perceptron", Settings: []any{m.Config()}, Loss: m.curves(),
		Method: "A multilayer perceptron is a neural net: layers of weighted sums turn a row into an answer. " +
			"Training changes the weights, step by step, to make the answers for the training rows less wrong."}
	if m.Len() > 1 {
		a.Method += " This model averages the answers of several nets."
	}
	if curve := m.Curve(); len(curve) > 0 {
		a.Settings = append(a.Settings, map[string]int{"last epoch": curve[len(curve)-1].Epoch})
	}
	return a
}

func (m knnModel) Account() trained.Account {
	return trained.Account{Name: "k nearest neighbours", Settings: []any{m.parameters}, Rows: m.Len(),
		Method: "This model keeps its training rows. For a new row it finds the k that are most alike, and answers as they do."}
}

func (m parzenModel) Account() trained.Account {
	a := trained.Account{Name: "Parzen windows", Settings: []any{m.parameters}, Rows: m.Len(),
		Method: "This model keeps its training rows, and lays a bell curve of width sigma around each. Their sum is the density, which says " +
			"how usual a new row is. Where the rows have answers, the nearer ones count for more in the new row's."}
	if m.flagsAnomalies() {
		a.Settings = append(a.Settings, map[string]float32{"anomaly below a log density of": float32(m.model.Threshold())})
	}
	return a
}

func groupsOf(m codebook, one, many string) *trained.Groups {
	return &trained.Groups{One: one, Many: many, Counted: "training rows", Counts: m.Hits(), Label: m.Legend().Label, Centres: m.Codebook()}
}

func total(counts []int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
