package cpuref

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
)

// art is Fuzzy ART with complement-coded weights, in grid units.
type art struct {
	config  kernel.ARTConfig
	weights [][]float64
	labels  []int32
}

func newART(config kernel.ARTConfig, boxes kernel.Boxes) *art {
	a := &art{config: config, labels: boxes.Clone().Labels}
	for j := range boxes.Len() {
		a.weights = append(a.weights, a.code(boxes.Corners(j, config.Stride())))
	}
	return a
}

func (backend) NewARTLearner(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTLearner, error) {
	return newART(config, boxes), nil
}

func (backend) NewARTClassifier(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	return newART(config, boxes), nil
}

// code gives (low, 1 − high).
func (a *art) code(low, high []int32) []float64 {
	m := a.config.Features
	coded := make([]float64, 2*m)
	for i := range m {
		coded[i], coded[m+i] = float64(low[i]), float64(a.config.Grid-high[i])
	}
	return coded
}

// input gives I = (a, 1 − a) for pattern i.
func (a *art) input(patterns []int32, i int) []float64 {
	pattern := patterns[i*a.config.Stride():]
	return a.code(pattern, pattern)
}

// winner maximises |I∧w|/(α + |w|) over the categories with |I∧w| ≥ least. It is −1 if there is none.
func (a *art) winner(input []float64, least float64) (category int, overlap float64) {
	category, highest := -1, -1.0
	for j, w := range a.weights {
		and := 0.0
		for i := range w {
			and += min(input[i], w[i])
		}
		if and < least {
			continue
		}
		if choice := and / (float64(a.config.Alpha) + floats.Sum(w)); choice > highest {
			category, overlap, highest = j, and, choice
		}
	}
	return category, overlap
}

// vigilance is ρ|I|.
func (a *art) vigilance() float64 { return float64(a.config.InputNorm() - a.config.MaxSpan) }

func (a *art) Classify(ctx context.Context, patterns kernel.Input[int32], matches []kernel.Match, _ *kernel.Pending) error {
	for i := 0; i < len(matches) && ctx.Err() == nil; i++ {
		matches[i] = kernel.NoMatch
		input := a.input(patterns.Values, i)
		if j, overlap := a.winner(input, a.vigilance()); j >= 0 {
			matches[i] = kernel.Match{Category: int32(j), Span: int32(floats.Sum(input) - overlap)}
		}
	}
	return ctx.Err()
}

func (a *art) Search(ctx context.Context, patterns []int32, maxSpan int32, matches []kernel.Match) error {
	other := *a
	other.config.MaxSpan = maxSpan
	return other.Classify(ctx, kernel.OnHost(patterns), matches, nil)
}

func (a *art) Learn(ctx context.Context, patterns kernel.Input[int32], labels, winners []int32) error {
	beta := float64(a.config.Beta) / kernel.FullRate
	for i := 0; i < len(winners) && ctx.Err() == nil; i++ {
		input, label := a.input(patterns.Values, i), int32(0)
		j, overlap := a.winner(input, a.vigilance())
		if labels != nil {
			label = labels[i]
			for j >= 0 && a.labels[j] != label {
				j, overlap = a.winner(input, math.Nextafter(overlap, math.Inf(1)))
			}
		}
		switch {
		case j >= 0:
			// w ← β(I∧w) + (1 − β)w, kept on the grid.
			for k, w := range a.weights[j] {
				a.weights[j][k] = w - math.Round(beta*(w-min(input[k], w)))
			}
		case len(a.weights) < a.config.MaxCategories:
			j = len(a.weights)
			a.weights, a.labels = append(a.weights, input), append(a.labels, label)
		}
		winners[i] = int32(j)
	}
	return ctx.Err()
}

func (a *art) Boxes() (kernel.Boxes, error) {
	var boxes kernel.Boxes
	m := a.config.Features
	low, high := make([]int32, a.config.Stride()), make([]int32, a.config.Stride())
	for j, w := range a.weights {
		for i := range m {
			low[i], high[i] = int32(w[i]), a.config.Grid-int32(w[m+i])
		}
		boxes.Append(low, high, a.labels[j])
	}
	return boxes, nil
}

func (a *art) Close() {}
