package report

import (
	"image"
	"image/color"

	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
)

// Tally gathers what a report shows of the input beyond its measures, in memory that does not grow with the rows.
type Tally struct {
	legend trained.Legend
	files  []string
	// hits counts the rows by winner, and grouped by the legend's grouping if it has one.
	hits, grouped map[int]int
	labels        map[int]map[string]int // of each unit of a map

	palette  []color.NRGBA // of the groups; nil if they make no picture
	segments []segment
	shrunk   bool
	densities
}

// segment is a picture's class map, at a smaller size.
type segment struct {
	file    int
	picture *image.NRGBA
}

const mostSegmented, longestSide = 4, 640

// NewTally takes the inputs' names.
func NewTally(m trained.Model, files []string) *Tally {
	t := &Tally{legend: m.Legend(), files: files, hits: map[int]int{}, grouped: map[int]int{}, labels: map[int]map[string]int{}}
	if g := t.legend.Grouping; g != nil && g.Map != nil {
		t.palette = g.Map().Legend().Colors()
	} else if scoring := t.legend.Scoring; !t.legend.ByClass && (scoring == trained.Match || scoring == trained.Distance) {
		t.palette = t.legend.Colors() // a classifier is run on a picture's labelled pixels alone
	}
	return t
}

// Add takes the next part.
func (t *Tally) Add(part results.Part) {
	groups := part.Winners
	if g := t.legend.Grouping; g != nil {
		groups = g.Of(part.Prediction)
	}
	for i, winner := range part.Winners {
		t.hits[int(winner)]++
		t.grouped[int(groups[i])]++
		if t.legend.OnLattice && part.Labels != nil && part.Labels[i] != "" {
			if t.labels[int(winner)] == nil {
				t.labels[int(winner)] = map[string]int{}
			}
			t.labels[int(winner)][part.Labels[i]]++
		}
	}
	if t.legend.Scoring == trained.LogDensity {
		t.addDensities(part, part.Scores)
	} else if part.LogDensities != nil {
		t.addDensities(part, part.LogDensities)
	}
	if t.palette != nil && !part.Window.Empty() && part.File < mostSegmented {
		t.paint(part, groups)
	}
}

// eachPresent gives each row that has data its place in the part's run, and its index among the results.
func eachPresent(part results.Part, use func(place, row int)) {
	for place, row := 0, 0; row < part.Rows; place++ {
		if part.Absent == nil || !part.Absent[place] {
			use(place, row)
			row++
		}
	}
}

func (t *Tally) paint(part results.Part, groups []int32) {
	every := (max(part.Width, part.Height) + longestSide - 1) / longestSide
	t.shrunk = t.shrunk || every > 1
	if t.segments == nil || t.segments[len(t.segments)-1].file != part.File {
		t.segments = append(t.segments, segment{part.File, image.NewNRGBA(image.Rect(0, 0, (part.Width+every-1)/every, (part.Height+every-1)/every))})
	}
	picture, window := t.segments[len(t.segments)-1].picture, part.Window
	eachPresent(part, func(place, row int) {
		if x, y := window.Min.X+place%window.Dx(), window.Min.Y+place/window.Dx(); x%every == 0 && y%every == 0 {
			colour := color.NRGBA{A: 255}
			if groups[row] >= 0 {
				colour = t.palette[groups[row]]
			}
			picture.SetNRGBA(x/every, y/every, colour)
		}
	})
}
