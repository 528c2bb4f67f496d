package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// artCase draws patterns near a few centres, on few levels so that ties are common.
type artCase struct {
	name            string
	features        int
	levels, scatter int // a feature takes levels + 1 values, within scatter of its centre's
	centres         int
	vigilance       float64
	rows            []int // the size of each call
	categories      int   // to start with

	beta          float64 // 0 means 1
	classes       int
	maxCategories int
}

var artClassifyCases = []artCase{
	{name: "one of everything", features: 1, levels: 4, scatter: 4, centres: 1, vigilance: 0.75, rows: []int{1, 9}, categories: 1},
	{name: "pixels and ties", features: 3, levels: 15, scatter: 2, centres: 20, vigilance: 0.85, rows: []int{255, 1, 256, 257, 3000}, categories: 342},
	{name: "nearest", features: 5, levels: 8, scatter: 2, centres: 9, rows: []int{1000}, categories: 204},
	{name: "nearest of many, and ties", features: 12, levels: 3, scatter: 1, centres: 40, rows: []int{63, 300}, categories: 2100},
	{name: "nearest of many, with vigilance", features: 16, levels: 255, scatter: 40, centres: 300, vigilance: 0.78, rows: []int{300}, categories: 2100},
	{name: "full vigilance", features: 4, levels: 2, scatter: 1, centres: 30, vigilance: 1, rows: []int{500}, categories: 340},
	{name: "fine values", features: 16, levels: 1 << 24, scatter: 1 << 20, centres: 50, vigilance: 0.92, rows: []int{2000}, categories: 227},
	{name: "widest in registers", features: 64, levels: 4, scatter: 1, centres: 9, vigilance: 0.68, rows: []int{300}, categories: 63},
	{name: "wide", features: 65, levels: 4, scatter: 1, centres: 9, vigilance: 0.68, rows: []int{1, 7, 9, 300}, categories: 131},
	{name: "wide past a chunk", features: 65, levels: 4, scatter: 1, centres: 2, rows: []int{31_000}, categories: 3},
	{name: "wide and long", features: 784, levels: 255, scatter: 9, centres: 400, rows: []int{20}, categories: 1500},
	{name: "most features", features: kernel.MaxARTFeatures, levels: 255, scatter: 9, centres: 3, rows: []int{3}, categories: 5},
	{name: "past a chunk", features: 3, levels: 15, scatter: 2, centres: 4, vigilance: 0.8, rows: []int{1<<19 + 3}, categories: 5},
	{name: "70,000 categories", features: 3, levels: 255, scatter: 2, centres: 70_000, vigilance: 0.98, rows: []int{200}, categories: 70_000},
}

var artLearnCases = []artCase{
	{name: "one pattern", features: 1, levels: 4, scatter: 4, centres: 1, vigilance: 0.75, rows: []int{1, 1, 9}},
	{name: "pixels and ties", features: 3, levels: 15, scatter: 3, centres: 20, vigilance: 0.85, rows: []int{63, 64, 65, 511, 513, 2000}},
	{name: "slow learning", features: 3, levels: 255, scatter: 30, centres: 5, vigilance: 0.85, beta: 0.3, rows: []int{1500}},
	{name: "growing", features: 5, levels: 3, scatter: 3, centres: 1, vigilance: 1, rows: []int{1500}},
	{name: "fine values", features: 16, levels: 1 << 24, scatter: 1 << 20, centres: 30, vigilance: 0.9, rows: []int{1500}},
	{name: "capped", features: 3, levels: 15, scatter: 15, centres: 1, vigilance: 0.9, maxCategories: 37, rows: []int{300, 700}},
	{name: "match tracking", features: 3, levels: 15, scatter: 4, centres: 6, classes: 3, rows: []int{300, 500}},
	{name: "match tracking, slow and capped", features: 5, levels: 8, scatter: 2, centres: 6, vigilance: 0.7, beta: 0.5, classes: 4, maxCategories: 50, rows: []int{600}},
	{name: "wide", features: 784, levels: 255, scatter: 20, centres: 12, vigilance: 0.92, classes: 2, rows: []int{100}},
	{name: "long steps", features: 8000, levels: 255, scatter: 20, centres: 1, rows: []int{70}},
	{name: "most features", features: kernel.MaxARTFeatures, levels: 255, scatter: 9, centres: 2, vigilance: 0.9, rows: []int{4}},
	{name: "past a chunk", features: 256, levels: 1, centres: 2, vigilance: 0.9, classes: 1, rows: []int{1<<13 + 5}},
	{name: "past 65,535 categories", features: 3, levels: 255, scatter: 2, centres: 70_000, vigilance: 0.99, rows: []int{200}, categories: 65_530},
}

func artCases() (cases []Case) {
	for _, c := range artClassifyCases {
		cases = append(cases, Case{"art/classify/" + c.name, c.checkClassify})
	}
	for _, c := range artLearnCases {
		cases = append(cases, Case{"art/learn/" + c.name, c.checkLearn})
	}
	return cases
}

// artData is a case's configuration and its source of patterns.
type artData struct {
	artCase
	trial
	config kernel.ARTConfig
	points []int
}

func (c artCase) newData(t trial) artData {
	grid := kernel.MaxARTNorm / (c.features + 1) / c.levels * c.levels
	d := artData{artCase: c, trial: t, points: make([]int, c.centres*c.features)}
	d.config = kernel.ARTConfig{
		Features: c.features, Grid: int32(grid), Alpha: int32(grid / 16), Beta: kernel.FullRate, MaxCategories: math.MaxInt32,
		MaxSpan: int32((1 - c.vigilance) * float64(c.features*grid)),
	}
	if c.beta > 0 {
		d.config.Beta = uint32(c.beta * kernel.FullRate)
	}
	if c.maxCategories > 0 {
		d.config.MaxCategories = c.maxCategories
	}
	for i := range d.points {
		d.points[i] = t.random.IntN(c.levels + 1)
	}
	return d
}

func (d artData) near(centre int) []int32 {
	pattern := make([]int32, d.config.Stride())
	for i, level := range d.points[centre*d.features:][:d.features] {
		level += d.random.IntN(2*d.scatter+1) - d.scatter
		pattern[i] = int32(max(0, min(d.levels, level))) * (d.config.Grid / int32(d.levels))
	}
	return pattern
}

// patterns draws n patterns. Most of a centre's share one label.
func (d artData) patterns(n int) (patterns, labels []int32) {
	for range n {
		centre := d.random.IntN(d.centres)
		patterns = append(patterns, d.near(centre)...)
		if d.classes > 0 {
			labels = append(labels, int32((centre+d.random.IntN(6)/5)%d.classes))
		}
	}
	return patterns, labels
}

// boxes draws points and boxes around the centres.
func (d artData) boxes() (boxes kernel.Boxes) {
	for j := range d.categories {
		low, high := d.near(j%d.centres), d.near(j%d.centres)
		if j%7 == 0 {
			high = slices.Clone(low)
		}
		for i := range low {
			low[i], high[i] = min(low[i], high[i]), max(low[i], high[i])
		}
		boxes.Append(low, high, 0)
	}
	return boxes
}

func (c artCase) checkClassify(t trial) error {
	d := c.newData(t)
	boxes := d.boxes()
	classifier, reference, err := onBoth(t, func(b kernel.Backend) (kernel.ARTClassifier, error) { return b.NewARTClassifier(d.config, boxes) })
	if err != nil {
		return err
	}
	defer classifier.Close()
	resonated := false
	for _, n := range c.rows {
		patterns, _ := d.patterns(n)
		got, want := poisoned(n, kernel.Match{Category: -7, Span: -7}), poisoned(n, kernel.Match{Category: -7, Span: -7})
		if err := errors.Join(classifier.Classify(t.ctx, kernel.OnHost(patterns), got[:n], nil), reference.Classify(t.ctx, kernel.OnHost(patterns), want[:n], nil)); err != nil {
			return err
		}
		if err := same("matches", got, want); err != nil {
			return err
		}
		resonated = resonated || slices.ContainsFunc(want, func(m kernel.Match) bool { return m.Category >= 0 })
	}
	if !resonated {
		return errors.New("the case shows nothing: no pattern resonates")
	}
	return nil
}

func (c artCase) checkLearn(t trial) error {
	d := c.newData(t)
	boxes := d.boxes()
	untouched := boxes.Clone()
	learner, reference, err := onBoth(t, func(b kernel.Backend) (kernel.ARTLearner, error) { return b.NewARTLearner(d.config, boxes) })
	if err != nil {
		return err
	}
	defer learner.Close()
	for call, n := range c.rows {
		patterns, labels := d.patterns(n)
		for _, maxSpan := range []int32{d.config.MaxSpan, d.config.InputNorm()} {
			got, want := make([]kernel.Match, min(n, 16)), make([]kernel.Match, min(n, 16))
			few := patterns[:len(got)*d.config.Stride()]
			if err := errors.Join(learner.Search(t.ctx, few, maxSpan, got), reference.Search(t.ctx, few, maxSpan, want), same("matches", got, want)); err != nil {
				return err
			}
		}
		got, want := poisoned(n, int32(-7)), poisoned(n, int32(-7))
		if err := errors.Join(learner.Learn(t.ctx, kernel.OnHost(patterns), labels, got[:n]), reference.Learn(t.ctx, kernel.OnHost(patterns), labels, want[:n])); err != nil {
			return err
		}
		if err := same(fmt.Sprintf("winners of call %d", call), got, want); err != nil {
			return err
		}
	}
	got, err := learner.Boxes()
	want, referenceErr := reference.Boxes()
	return errors.Join(err, referenceErr, sameBoxes("learned", got, want), sameBoxes("the caller's", boxes, untouched))
}

func sameBoxes(whose string, got, want kernel.Boxes) error {
	return errors.Join(same(whose+" low corners", got.Low, want.Low), same(whose+" high corners", got.High, want.High),
		same(whose+" labels", got.Labels, want.Labels))
}
