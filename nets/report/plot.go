package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report/internal/chart"
	"github.com/vkann/vkann/nets/som"
)

// Format is a kind of picture file, by its extension.
type Format string

// The formats.
const (
	PNG Format = ".png"
	SVG Format = ".svg"
)

// View is a kind of picture.
type View struct {
	Name string
	// TakesInput says that it can show what the model did with data, and NeedsInput that it must.
	TakesInput, NeedsInput bool
	// Measured says that it is drawn from a plot's Measures or, without an input, from the model's own test. The other views of an input are drawn from its winners.
	Measured bool
	// HasColumns says that a plot's Columns choose its panels.
	HasColumns bool
}

// Views lists them all. The first six are a map's.
func Views() []View {
	return []View{
		{Name: "umatrix"}, {Name: "hits", TakesInput: true}, {Name: "labels"}, {Name: "components", HasColumns: true},
		{Name: "trajectory", TakesInput: true, NeedsInput: true}, {Name: "tree", TakesInput: true, HasColumns: true},
		{Name: "medians", TakesInput: true, NeedsInput: true}, {Name: "abundances", TakesInput: true, NeedsInput: true}, {Name: "profiles"}, {Name: "loss"},
		{Name: "confusion", TakesInput: true, Measured: true}, {Name: "roc", TakesInput: true, Measured: true},
		{Name: "calibration", TakesInput: true, Measured: true}, {Name: "predicted", TakesInput: true, Measured: true, HasColumns: true},
	}
}

// FindView looks a view up by its name, and holds it to what it is to be drawn from.
func FindView(name string, hasInput, hasColumns bool) (View, error) {
	var names []string
	for _, view := range Views() {
		option := message.Set("Plot.View", view.Name)
		switch {
		case view.Name != name:
			names = append(names, view.Name)
		case hasInput && !view.TakesInput:
			return view, model.Refuse("%s is drawn from the model alone: leave out the input", option)
		case !hasInput && view.NeedsInput:
			return view, model.Refuse("%s needs an input", option)
		case hasColumns && !view.HasColumns:
			return view, model.Refuse("%s is for %s, tree or predicted", message.Name("Plot.Columns"), message.Set("Plot.View", "components"))
		default:
			return view, nil
		}
	}
	return View{}, model.Refuse("%s %.40q: want %s or %s", message.Name("Plot.View"), name, strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
}

// DefaultView names the view that says most about a model.
func DefaultView(m nets.Predictor, hasInput bool) string {
	_, isMap := m.(*som.Model)
	_, isMLP := m.(*mlp.Model)
	switch {
	case isMap && m.Schema().Cytometry != nil:
		return "tree"
	case isMap && !hasInput:
		return "umatrix"
	case isMLP && !hasInput:
		return "loss"
	case m.Schema().Targets != nil:
		return "predicted"
	case isMap:
		return "hits"
	case !hasInput && models.Describe(m).Groups != nil:
		return "profiles"
	}
	return "confusion"
}

// Plot is one picture of a model.
type Plot struct {
	Model nets.Predictor
	// View is a name in [Views].
	View string
	// Columns chooses component planes, the colours of a tree, or targets, by name or by number from 1. The default is all.
	Columns []string
	// InputNames names the data in the title, and is nil for a view of the model alone.
	InputNames []string
	// Measures is for a view that is Measured. For the other views of an input, call Add.
	Measures metrics.Measures

	hits        map[int]int
	path        []int
	populations *populations
}

// Check reports whether the model has the view and the columns, before any data is read.
func (p *Plot) Check() error {
	_, err := p.plan(new(models.Notes))
	return err
}

// Measure runs the model over data, for a view of an input. Name is what the title calls the data.
func (p *Plot) Measure(ctx context.Context, device *nets.Device, data nets.Data, name string) error {
	view, err := p.startInput([]string{name})
	if err != nil {
		return err
	}
	if view.Measured {
		p.Measures, err = models.Evaluate(ctx, device, p.Model, data)
		return err
	}
	return models.EachPrediction(ctx, device, p.Model, data, models.Extras{}, func(rows nets.Data, found nets.Prediction) error {
		return p.Add(ctx, dataset.Batch{Matrix: rows.Matrix}, found)
	})
}

func (p *Plot) startInput(names []string) (View, error) {
	p.InputNames = names
	view, err := FindView(p.View, true, p.Columns != nil)
	return view, cmp.Or(err, p.Check())
}

// Add takes the next batch of the files that InputNames lists, with the model's prediction for it.
func (p *Plot) Add(ctx context.Context, batch dataset.Batch, found nets.Prediction) (err error) {
	if p.View == "medians" || p.View == "abundances" {
		if p.populations == nil {
			p.populations, err = newPopulations(p.Model, p.InputNames)
		}
		if err != nil {
			return err
		}
		return p.populations.add(ctx, batch, found)
	}
	if p.hits == nil {
		p.hits = map[int]int{}
	}
	for _, unit := range found.Winners {
		p.hits[int(unit)]++
		if p.View == "trajectory" {
			p.path = append(p.path, int(unit))
		}
	}
	if len(p.path) > chart.MaxPath {
		return invalid.Errorf("a trajectory has at most %d rows", chart.MaxPath)
	}
	return nil
}

// Write draws the picture. Its notes say which panels were left out.
func (p *Plot) Write(ctx context.Context, w io.Writer, format Format) (notes models.Notes, _ error) {
	if format != PNG && format != SVG {
		return nil, invalid.Errorf("format %.40q: want %s or %s", format, PNG, SVG)
	}
	draw, err := p.plan(&notes)
	if err != nil {
		return nil, err
	}
	err = draw(ctx, w, chart.Format(format))
	return notes, err
}

type drawing func(context.Context, io.Writer, chart.Format) error

func (p *Plot) plan(notes *models.Notes) (drawing, error) {
	d, grid, curves := models.Describe(p.Model), gridOf(p.Model), lossCurves(p.Model)
	test := metrics.TestOf(p.Model)
	if p.InputNames == nil && test != nil {
		p.Measures = test.Measures
	}
	switch classes := len(p.Model.Classes()); {
	case p.View == "confusion" && (p.InputNames != nil || test != nil) && classes > 0:
		return p.drawConfusion, nil
	case (p.View == "roc" || p.View == "calibration") && !d.Legend.RanksClasses(classes):
		return nil, invalid.Errorf("the view %s is for the probabilities of 2 to %d classes, as %s give them", p.View, metrics.MostRankedClasses,
			models.KindsThat(func(k models.Kind) bool { return k.GivesProbabilities }))
	case p.View == "roc" || p.View == "calibration":
		return p.drawProbabilities, nil
	case p.View == "predicted":
		return p.planScatters(notes)
	case p.View == "tree" && grid != nil:
		return p.planTree(grid, notes)
	case (p.View == "medians" || p.View == "abundances") && hasPopulations(p.Model):
		return func(ctx context.Context, w io.Writer, format chart.Format) error {
			return p.drawPopulations(ctx, w, format, notes)
		}, nil
	case p.View == "loss" && curves != nil:
		return func(_ context.Context, w io.Writer, format chart.Format) error {
			return chart.WriteCurves(w, format, "epoch", "loss", curves)
		}, nil
	case p.View == "profiles" && d.Groups != nil:
		return func(_ context.Context, w io.Writer, format chart.Format) error {
			return chart.WriteProfiles(w, format, profilesOf(d.Groups(), p.Model).Profiles)
		}, nil
	case p.View == "profiles" && grid != nil:
		return nil, message.New("it has no clusters to describe: train it with %s", message.Name("clusters"))
	case grid != nil && slices.ContainsFunc(Views()[:5], func(v View) bool { return v.Name == p.View }):
		panels, err := p.mapPanels(grid, notes)
		for i := range panels {
			panels[i].Clusters = grid.Clusters
		}
		return func(ctx context.Context, w io.Writer, format chart.Format) error {
			return chart.Write(ctx, w, format, grid.Lattice, panels...)
		}, err
	}
	return nil, fmt.Errorf("plot draws a som, the profiles of clusters or categories, an mlp's loss, "+
		"or the confusion matrix of a model with labels on an input, and this model's kind is %s", p.Model.Kind())
}

func (p *Plot) drawPopulations(ctx context.Context, w io.Writer, format chart.Format, notes *models.Notes) error {
	if p.populations == nil {
		return invalid.Errorf("the view %s needs an input", p.View)
	}
	if err := p.populations.finish(ctx); err != nil {
		return err
	}
	leftOut := p.populations.markersLeftOut()
	if p.View == "abundances" {
		leftOut = p.populations.samplesLeftOut()
	}
	for _, sentence := range leftOut {
		*notes = append(*notes, models.Note{Message: message.New("%s", sentence)})
	}
	if p.View == "abundances" {
		return chart.WriteStacks(w, format, p.populations.stacks("Abundances"))
	}
	return chart.WriteHeatMap(w, format, p.populations.heatMap("Medians, and shares of all rows"))
}

func (p *Plot) drawConfusion(_ context.Context, w io.Writer, format chart.Format) error {
	if p.Measures.Accuracy == nil {
		return fmt.Errorf("%s: a confusion matrix needs labels", p.inputName())
	}
	title := fmt.Sprintf("%s: %.2f%% right", p.inputName(), 100**p.Measures.Accuracy)
	return chart.WriteConfusion(w, format, title, p.Measures.Labels(), p.Measures.Confusion)
}

func (p *Plot) drawProbabilities(_ context.Context, w io.Writer, format chart.Format) error {
	if p.Measures.Curves == nil {
		return fmt.Errorf("%s: the view %s needs rows of two classes or more", p.inputName(), p.View)
	}
	picture := rocOf(p.Measures)
	if p.View == "calibration" {
		picture = calibrationOf(p.Measures)
	}
	picture.Title += ": " + p.inputName()
	return chart.WriteShares(w, format, picture)
}

func (p *Plot) inputName() string { return cmp.Or(strings.Join(p.InputNames, ", "), "held-out rows") }

func (p *Plot) planScatters(notes *models.Notes) (drawing, error) {
	names := p.Model.Schema().Targets
	if names == nil {
		return nil, invalid.Errorf("the view predicted is for a regression, and the model was trained without targets")
	}
	targets, err := choose(p.Columns, names, "target")
	if len(targets) > chart.MaxScatters {
		*notes = append(*notes, models.Note{Warning: true, Message: message.New("drawing the first %d of %d targets; %s %s chooses others",
			chart.MaxScatters, len(targets), message.Set("Plot.View", "predicted"), message.Set("Plot.Columns", "NAME"))})
		targets = targets[:chart.MaxScatters]
	}
	return func(_ context.Context, w io.Writer, format chart.Format) error {
		if p.Measures.Fit == nil {
			return fmt.Errorf("%s: drawing predicted against true needs the targets", p.inputName())
		}
		var panels []chart.Scatter
		for _, t := range targets {
			panels = append(panels, scatterOf(p.Measures, t))
		}
		return chart.WriteScatters(w, format, panels)
	}, err
}

// choose finds each wanted column among the names: as it is spelled, in any letter case, or by its number from 1. With none wanted, it takes all.
func choose(wanted, names []string, what string) (chosen []int, _ error) {
	if wanted == nil {
		return seeded.Sequence(len(names)), nil
	}
	for _, name := range wanted {
		i := slices.Index(names, name)
		if i < 0 {
			i = slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(name)) })
		}
		if number, err := strconv.Atoi(name); i < 0 && err == nil && number <= len(names) {
			i = number - 1
		}
		if i < 0 {
			return nil, fmt.Errorf("there is no %s %q; 'vkann inspect' lists them", what, name)
		}
		chosen = append(chosen, i)
	}
	return chosen, nil
}
