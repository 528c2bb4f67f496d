package models

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/som"
)

func describeSOM(m *som.Model, d *Description) {
	c := m.Config()
	d.Summary, d.Parameters = fmt.Sprintf("%dx%d units", c.Width, c.Height), []any{c, m.LastRun()}
	if c.Clusters == som.AutoClusters {
		d.Parameters = append(d.Parameters, map[string]string{"clusters": "auto"})
	}
	d.Legend = numberedLegend(d.Kind, m.Len(), metrics.Distance, m.Label)
	d.Legend.OnLattice = true
	d.Legend.Colors = func() []color.NRGBA { return colors.Units(c.Width, c.Height) }
	d.Legend.Cells = func(unit int) []string {
		return []string{strconv.Itoa(unit), strconv.Itoa(unit % c.Width), strconv.Itoa(unit / c.Width)}
	}
	describeCodebook(m, d, "unit", "units")
	if m.Clusters() != nil {
		clusters := clusterLegend(m)
		d.Summary += " in " + plural.Count(clusters.Winners, "cluster", "clusters")
		d.Legend.Grouping = &Grouping{Column: d.Kind.Grouping, Legend: &clusters, Of: func(p nets.Prediction) []int32 { return p.Clusters }}
		d.Groups, d.measure = clusters.Groups, metrics.Silhouette
	}
	d.details = func() map[string]any { return somDetails(m, d) }
	d.inspect = func(w inspection) { inspectSOM(w, m, d.Legend) }
}

// clusterLegend describes a map with its clusters in place of its units. A cluster has the label whose units have the most hits in it.
func clusterLegend(m *som.Model) Legend {
	type vote struct {
		cluster int32
		label   string
	}
	clusters, votes := m.Clusters(), map[vote]int{}
	count := int(slices.Max(clusters)) + 1
	hits, labels := make([]int, count), make([]string, count)
	for unit, unitHits := range m.Hits() {
		cluster, label := clusters[unit], m.Label(unit)
		hits[cluster] += unitHits
		votes[vote{cluster, label}] += unitHits
		if votes[vote{cluster, label}] > votes[vote{cluster, labels[cluster]}] {
			labels[cluster] = label
		}
	}
	legend := numberedLegend(kMeansKind(), count, metrics.Distance, labelFrom(labels))
	legend.Groups = func() Groups {
		return Groups{One: "cluster", Many: "clusters", Counted: "training rows", Counts: hits, Label: legend.Label, Centres: clusterMeans(m, hits)}
	}
	return legend
}

// clusterMeans gives the mean of each cluster's units, weighted by their hits, in the data's own units.
func clusterMeans(m *som.Model, clusterHits []int) nets.Matrix {
	units, clusters := m.Weights(), m.Clusters()
	means := mat.NewDense(len(clusterHits), units.Cols, nil)
	for unit, hits := range m.Hits() {
		mean, share := means.RawRowView(int(clusters[unit])), float64(hits)/float64(max(1, clusterHits[clusters[unit]]))
		for j, w := range units.Row(unit) {
			mean[j] += share * float64(w)
		}
	}
	weights := nets.FromGonum(means)
	weights.Remainders = nil
	return m.Scaling().Invert(weights)
}

func somDetails(m *som.Model, d *Description) map[string]any {
	details := codebookDetails(m, d.Legend, m.Config())
	details["last_run"], details["umatrix"] = m.LastRun(), m.UMatrix()
	if values := m.Values(); values != nil {
		details["values"] = values
	}
	if d.Groups != nil {
		clusters := d.Groups()
		details["clusters"], details["cluster_hits"], details["cluster_means"] = m.Clusters(), clusters.Counts, rowsOf(clusters.Centres)
	}
	return details
}

func inspectSOM(w inspection, m *som.Model, units Legend) {
	c, run := m.Config(), m.LastRun()
	shape := map[bool]string{false: "flat", true: "toroidal"}[c.Toroidal]
	fmt.Fprintf(w, "settings\t%s, %s, %s distance, %s neighborhood\n", c.Topology, shape, c.Metric, c.Neighborhood)
	fmt.Fprintf(w, "trained\t%s, epochs %d, radius %g:%g", c.Mode, run.Epochs, run.Radius.From, run.Radius.To)
	if c.Mode == som.Online {
		fmt.Fprintf(w, ", rate %g:%g", run.Rate.From, run.Rate.To)
	}
	if units.Grouping == nil {
		listGroups(w, m, units, "hits", m.Values())
		return
	}
	// A list of a thousand units would bury the clusters.
	fmt.Fprintf(w, "\nshown\tthe mean of each cluster's units, by their hits; %s has the units", w.detailsName)
	listGroups(w, m, *units.Grouping.Legend, "hits", nil)
}
