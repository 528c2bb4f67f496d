// Package report makes pages and pictures of a model of any kind.
//
// A [Report] is one HTML page that needs no other file, and a [Plot] is one picture in PNG or SVG.
package report

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report/internal/chart"
	"github.com/vkann/vkann/nets/som"
	"github.com/vkann/vkann/nets/transform"
)

// Report is all that a page is written from.
type Report struct {
	Model nets.Predictor
	// ModelName is what the page's title calls the model, such as its file's name. Version is that of the program.
	ModelName, Version string
	// Title, if set, heads the page in place of the model's kind and name.
	Title string
	// Input is nil for a report on the model alone.
	Input *Input
}

// writer builds the sections.
type writer struct {
	Report
	*models.Description
	page     page
	schema   nets.Schema
	measures metrics.Measures // of the input
	groups   *models.Groups   // nil unless the model has clusters or categories
	grid     *unitGrid        // nil unless it is a map
	tree     *chart.Tree      // nil unless the page shows one
	test     *metrics.Test    // nil unless the model has one
	// pictured has the measures that the pictures show, and picturedRows is a sentence on the rows that they are of.
	pictured     metrics.Measures
	picturedRows string
}

// unitGrid is what the pictures of a map show.
type unitGrid struct {
	lattice.Lattice
	Units   models.Groups
	UMatrix []float64
	// Clusters has each unit's cluster, and Values a regression's predictions by target and unit. Either may be nil.
	Clusters []int32
	Values   [][]float64

	model *som.Model
	// transforms are those that the units' values have had undone.
	transforms []transform.Transform
	// markerScale is set for cells whose markers all count alike. On a scale of its own, the noise of one that no cell has would look like a signal.
	markerScale *chart.Bar
}

// gridOf is nil for any model but a map.
func gridOf(m nets.Predictor) *unitGrid {
	units, isMap := m.(*som.Model)
	if !isMap {
		return nil
	}
	c := units.Config()
	g := &unitGrid{
		Lattice: lattice.Lattice{Width: c.Width, Height: c.Height, Hexagonal: c.Topology == som.Hex, Toroidal: c.Toroidal},
		Units:   models.Describe(m).Legend.Groups(), UMatrix: units.UMatrix(), Clusters: units.Clusters(), Values: units.Values(), model: units,
	}
	if scaling := units.Scaling(); scaling.Method != nets.Unit {
		g.transforms = scaling.Transforms
	}
	if t, shared := sharedTransform(m); shared && m.Schema().Cytometry != nil {
		g.markerScale = &chart.Bar{Low: mat.Min(g.Units.Centres), High: mat.Max(g.Units.Centres), Transform: t}
	}
	return g
}

// sharedTransform reports whether a model does nothing to its features but transform them all alike.
func sharedTransform(m nets.Predictor) (_ transform.Transform, shared bool) {
	distinct := slices.Compact(m.Schema().Transforms)
	return transform.At(distinct, 0), len(distinct) == 1 && m.Scaling().Method == nets.None
}

// Write writes the page. The same report gives the same bytes.
func (r Report) Write(ctx context.Context, to io.Writer) error {
	w := &writer{Report: r, Description: models.Describe(r.Model), schema: r.Model.Schema(), grid: gridOf(r.Model), test: metrics.TestOf(r.Model)}
	if w.Groups != nil {
		w.groups = new(w.Groups())
	}
	if r.Input != nil {
		w.measures = r.Input.Measures
		if w.measures.Rows == 0 {
			return invalid.Errorf("the input has not been measured: call its Finish")
		}
	}
	w.choosePictured()
	w.addHeading()

	// The answer comes first: the populations of cells, the profiles of clusters and a class map, or else the measures.
	if err := errors.Join(w.addMedians(), w.addTree(ctx), w.addAbundances(), w.addMarkerTrees()); err != nil {
		return err
	}
	if w.Legend.Clustered {
		w.addProfiles()
	}
	if w.Legend.Clustered || w.Legend.ByClass {
		w.addClassMaps()
	}
	w.addTest()
	if !w.inputWasLearned() {
		w.addMeasures()
	}
	w.addDensities()
	err := errors.Join(w.addMap(ctx), w.addClasses(), w.addProbabilities(), w.addTargets())
	if w.inputWasLearned() { // so that they do not stand between the test and its pictures
		w.addMeasures()
	}
	if !w.Legend.Clustered && !w.Legend.ByClass {
		w.addClassMaps()
	}
	if !w.Legend.Clustered {
		w.addProfiles()
	}
	w.addImportance()
	w.addRanges()
	w.addModel()
	err = errors.Join(err, w.addLoss())
	w.addColumns()
	if err := errors.Join(err, w.addSettings()); err != nil {
		return err
	}
	return w.page.write(to)
}

func (w *writer) add(s section) { w.page.Sections = append(w.page.Sections, s) }

func (w *writer) addHeading() {
	title, subtitle := w.Kind.Title, strings.ToUpper(w.Summary[:1])+w.Summary[1:]+"."
	if w.ModelName != "" {
		title += ": " + name(filepath.Base(w.ModelName))
	}
	if w.Title != "" {
		title, subtitle = w.Title, title+". "+subtitle
	}
	if w.test != nil {
		subtitle += " Tested on " + w.test.Summary() + "."
	}
	if w.Input != nil {
		subtitle += " Measured on " + w.inputName() + "."
	} else if w.test == nil {
		subtitle += " Not measured: no input was given."
	}
	w.page = page{Title: title, Subtitle: subtitle, Version: w.Version}
}

func (w *writer) inputName() string {
	var names []string
	for _, path := range w.Input.names {
		names = append(names, filepath.Base(path))
	}
	return list(names)
}

func (w *writer) addLoss() error {
	curves := lossCurves(w.Model)
	if curves == nil {
		return nil
	}
	source, err := embedded(".svg", func(to io.Writer, format chart.Format) error {
		return chart.WriteCurves(to, format, "epoch", "loss", curves)
	})
	guide := "The loss says how wrong the net was after each epoch, which is one pass over the training rows. It should fall, and then level off."
	if len(curves) > 1 {
		guide += " Some rows were held back, from this net or from the trial nets that chose its number of epochs. " +
			"Where their loss rises again, the net had begun to learn the training rows by heart."
	}
	w.add(section{Title: "Loss curve", Guide: guide, Figures: []figure{{Source: source}}})
	return err
}

// lossCurves gives an MLP's loss in training, and on any held-out rows. It is nil for other models.
func lossCurves(m nets.Predictor) (curves []chart.Curve) {
	net, isMLP := m.(*mlp.Model)
	if !isMLP {
		return nil
	}
	training, validation := chart.Curve{Name: "training"}, chart.Curve{Name: "validation"}
	for _, point := range net.Curve() {
		training.Points = append(training.Points, plotter.XY{X: float64(point.Epoch), Y: point.Loss})
		if point.Validation > 0 {
			validation.Points = append(validation.Points, plotter.XY{X: float64(point.Epoch), Y: point.Validation})
		}
	}
	trials := chart.Curve{Name: "held-out rows, in trials"}
	if search := net.Search(); search != nil {
		for _, point := range search.Curve {
			trials.Points = append(trials.Points, plotter.XY{X: float64(point.Epoch), Y: point.Validation})
		}
	}
	for _, curve := range []chart.Curve{training, validation, trials} {
		if curve.Points != nil {
			curves = append(curves, curve)
		}
	}
	return curves
}
