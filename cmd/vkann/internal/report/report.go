package report

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
)

// Report is all that a page is written from.
type Report struct {
	Model              trained.Model
	ModelPath, Version string
	// Input is nil for a report on the model alone.
	Input *Input
}

// Input is what the model did with data.
type Input struct {
	Names    []string
	Measures results.Measures
	Tally    *Tally
	Warnings []string
	// Shuffled counts the rows that importance was measured on, of Eligible. NoImportance says why there is none.
	Shuffled, Eligible int
	NoImportance       string
}

// writer builds the sections.
type writer struct {
	Report
	trained.Account
	page   page
	schema nets.Schema
	groups *trained.Groups // nil for most models
}

// Write writes the page. The same report gives the same bytes.
func (r Report) Write(ctx context.Context, to io.Writer) error {
	w := &writer{Report: r, schema: r.Model.Schema()}
	if reporter, can := r.Model.(trained.Reporter); can {
		w.Account = reporter.Account()
	}
	if profiler, can := r.Model.(trained.Profiler); can {
		w.groups = profiler.Groups()
	}
	w.page = page{Title: cmp.Or(w.Name, r.Model.Kind()) + ": " + name(filepath.Base(r.ModelPath)), Subtitle: w.subtitle(), Version: r.Version}
	for _, add := range []func(context.Context) error{
		w.addModel, w.addMeasures, w.addMap, w.addClasses, w.addTargets, w.addDensities, w.addSegments, w.addProfiles,
		w.addImportance, w.addLoss, w.addColumns, w.addSettings,
	} {
		if err := add(ctx); err != nil {
			return err
		}
	}
	return w.page.write(to)
}

func (w *writer) add(s section) { w.page.Sections = append(w.page.Sections, s) }

func (w *writer) subtitle() string {
	summary := w.Model.Summary()
	summary = strings.ToUpper(summary[:1]) + summary[1:]
	if w.Input == nil {
		return summary + ". Not measured: no input was given."
	}
	var names []string
	for _, path := range w.Input.Names {
		names = append(names, filepath.Base(path))
	}
	return summary + ". Measured on " + list(names) + "."
}

func (w *writer) addLoss(context.Context) error {
	if len(w.Loss) == 0 {
		return nil
	}
	source, err := embedded(".svg", func(to io.Writer, format chart.Format) error {
		return chart.WriteCurves(to, format, "epoch", "loss", w.Loss)
	})
	guide := "The loss says how wrong the net was after each epoch, which is one pass over the training rows. It should fall, and then level off."
	if len(w.Loss) > 1 {
		guide += " The validation rows were held back. Where their loss rises again, the net had begun to learn the training rows by heart."
	}
	w.add(section{Title: "Loss curve", Guide: guide, Figures: []figure{{Source: source}}})
	return err
}
