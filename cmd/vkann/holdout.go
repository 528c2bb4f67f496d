package main

import (
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// This file has the flags of `train` and `tune` that hold rows out.

func (t *training) addHoldOutFlags() {
	flags := t.cmd.Flags()
	flags.Float64Var(&t.holding.Test, "test", 0, "hold this `SHARE` of the rows out of everything, such as 0.2, and measure the model on them")
	flags.StringVar((*string)(&t.input.options.Split), "split", "", "`HOW` rows are held out: random, with each class's share, or ordered, so that later rows judge earlier ones (default: random; pixels by area)")
	flags.StringVar(&t.input.options.Group, "group", "", "rows with one value in this `COLUMN`, which is no feature, are held out together (default: each polygon or patch of a mask)")
	flags.BoolVar(&t.asJSON, "json", false, "print the measures as JSON")
	flags.Lookup("seed").Hidden = false
}

// planHoldOut follows prepare. Folded says that there are folds, as well as any test.
func (t *training) planHoldOut(folded bool) error {
	tested := t.given("test")
	switch {
	case tested && !(t.holding.Test > 0 && t.holding.Test < 1):
		return usage.Errorf("--test %g: want a share between 0 and 1, such as 0.2", t.holding.Test)
	case folded:
	case t.asJSON && !tested:
		return usage.Errorf("--json prints the measures of a test: give --test SHARE")
	case tested && (t.reading.Memory > 0 || t.wantsMPI):
		return usage.Errorf("--test needs all the rows in one process's memory: with --memory or --mpi, keep a file aside and run 'vkann eval' on it")
	case tested && t.resume != "" && !isCheckpoint(t.resume):
		return usage.Errorf("--test cannot go with --resume, since %s may have learned the rows that would be held out; run 'vkann eval' on new rows", t.resume)
	case !tested && !t.kind.Validates:
		t.console.WarnUnused(t.cmd.Flags(), "when no rows are held out; give --test SHARE", "split")
	}
	if !tested && !folded {
		return nil
	}
	t.options.Folded = true
	if seed, given := t.settings["seed"].(string); given {
		t.holding.Seed, _ = strconv.ParseUint(seed, 0, 64) // the trainer checks it
	}
	if t.reading.Missing == dataset.Mean { // the means are to come from the training rows alone
		t.reading.Missing, t.holding.FillGaps = dataset.Keep, true
	}
	return nil
}

func isCheckpoint(path string) bool {
	is, _ := models.IsCheckpointFile(path) // it has been loaded
	return is
}

// testOf says which rows a model was tested on, and returns their measures. It is nil without a test.
func (t *training) testOf(model nets.Predictor) *metrics.Measures {
	test := metrics.TestOf(model)
	if test == nil {
		return nil
	}
	t.console.Say("tested on %s", test.Summary())
	t.warnOfUnknownClasses("the test", test.Measures)
	return &test.Measures
}

// scoreFlag is a measure, by the name that a user types.
type scoreFlag struct{ measure *metrics.Measure }

func (f scoreFlag) String() string { return f.measure.Name() }
func (scoreFlag) Type() string     { return "string" }

func (f scoreFlag) Set(name string) (err error) {
	*f.measure, err = metrics.ParseMeasure(name)
	return err
}

func scoreNames() (names []string) {
	for _, measure := range metrics.Choices() {
		names = append(names, measure.Name())
	}
	return names
}
