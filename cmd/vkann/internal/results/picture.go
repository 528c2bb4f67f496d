package results

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/classmap"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
)

// pictureSink writes maps for each picture, and counts the pixels of each winner.
type pictureSink struct {
	*Writer
	colors []color.NRGBA
	maps   []plannedMap // the class map first

	file int
	// The open maps are those that show the winners, which pass through any sieve, and those that show scores.
	ofWinners, ofScores []sink
	areas               *classmap.Areas
	// withCodes adds a column for the value that a GeoTIFF has for each winner, which code gives for the open one.
	withCodes bool
	code      func(winner int) int
	// showsValues puts a regression's targets in place of the winners. spans is of the open picture's.
	showsValues bool
	spans       []targetBounds
}

// plannedMap is one kind of map, with a path for each input.
type plannedMap struct {
	paths       []string
	showsScores bool
	start       func(file *outputs.File, path string, part Part) (sink, error)
}

func (w *Writer) newPictureSink() (sink, error) {
	if w.legend.Scoring == metrics.LogDensity && (w.regroup == nil && outputs.Extension(w.Output) != ".npy" && !outputs.IsGeoTIFF(w.Output) || w.MatchMap != "" || w.Redraw != "") {
		return nil, fmt.Errorf("%w: a model without labels gives each pixel only a log density; write those with -o NAME.npy or NAME.tif, or train with --contamination for a map of anomalies", ErrWrongOutput)
	}
	s := &pictureSink{Writer: w, colors: palette(w.legend.Colors()), file: -1}
	if err := s.plan(); err != nil {
		return nil, err
	}
	classMaps := s.maps[0].paths
	if (w.Scores || w.Density) && slices.ContainsFunc(classMaps, func(path string) bool { return !outputs.IsGeoTIFF(path) }) {
		return nil, errAddedColumns
	}
	s.withCodes = s.hasWinners() && slices.ContainsFunc(classMaps, outputs.IsGeoTIFF)
	s.summary.header = s.row(s.legend.Columns, "pixels", "color", "label", "file", "map", "code")
	if w.Sieve > 1 {
		w.sieve = classmap.NewSieve(w.Sieve, w.legend.Winners, func(batch dataset.Batch, winners []int32) error {
			return s.writeWinners(Part{Batch: batch, Prediction: nets.Prediction{Winners: winners, Scores: make([]float32, batch.Rows)}})
		})
	}
	return s, nil
}

// hasWinners is false for a model that gives only densities.
func (s *pictureSink) hasWinners() bool { return s.regroup != nil }

func (s *pictureSink) row(cells []string, pixels, color, label, file, classMap, code string) string {
	cells = append(slices.Clone(cells), pixels, color)
	if s.labelColumn {
		cells = append(cells, label)
	}
	cells = append(cells, file, classMap)
	if s.withCodes {
		cells = append(cells, code)
	}
	return safetext.Row(cells...)
}

func (s *pictureSink) write(part Part) error {
	if part.File != s.file {
		if err := s.endPicture(); err != nil {
			return err
		}
		if err := s.startPicture(part); err != nil {
			return err
		}
	}
	if s.showsValues {
		s.spans = widen(s.spans, part.Values)
	}
	if err := writeAll(s.ofScores, part); err != nil {
		return err
	}
	if s.sieve != nil {
		return s.sieve.Add(part.Batch, part.Winners)
	}
	return s.writeWinners(part)
}

func (s *pictureSink) writeWinners(part Part) error {
	if err := s.areas.Add(part.Batch, part.Winners); err != nil {
		return err
	}
	return writeAll(s.ofWinners, part)
}

func writeAll(maps []sink, part Part) error {
	for _, open := range maps {
		if err := open.write(part); err != nil {
			return err
		}
	}
	return nil
}

func (s *pictureSink) plan() error {
	var own []color.NRGBA
	if s.Redraw != "" {
		var err error
		own, err = ownColors(s.model.Schema(), s.legend)
		if err != nil {
			return err
		}
	}
	for i, m := range []struct {
		flag, value, suffix string
		extensions          []string
		start               func(*outputs.File, string, Part) (sink, error)
	}{
		{"-o", s.Output, ".classes", []string{".png", ".tif", ".npy"}, func(file *outputs.File, path string, p Part) (sink, error) {
			if outputs.Extension(path) == ".npy" {
				return s.newArrayFile(file, p.Width)
			}
			if s.showsValues {
				return s.newValueRaster(file, path, p)
			}
			if outputs.IsGeoTIFF(path) {
				return s.newClassRaster(file, path, p)
			}
			return newClassMap(file, p.Width, p.Height, s.colors), nil
		}},
		{"--match-map", s.MatchMap, ".match", []string{".png", ".tif"}, func(file *outputs.File, path string, p Part) (sink, error) {
			if outputs.IsGeoTIFF(path) {
				return s.newScoreRaster(file, path, p)
			}
			return newMatchMap(file, p.Width, p.Height, s.legend.Scoring == metrics.Distance), nil
		}},
		{"--redraw", s.Redraw, ".redrawn", []string{".png"}, func(file *outputs.File, _ string, p Part) (sink, error) {
			return newClassMap(file, p.Width, p.Height, palette(own)), nil
		}},
	} {
		if i > 0 && m.value == "" {
			continue
		}
		if i == 0 && s.showsValues {
			m.extensions = []string{".tif", ".npy"}
		}
		paths, err := s.planMaps(m.flag, m.value, m.suffix, m.extensions...)
		if err != nil {
			return err
		}
		s.maps = append(s.maps, plannedMap{paths, m.flag == "--match-map", m.start})
	}
	return nil
}

func (s *pictureSink) startPicture(part Part) error {
	s.file, s.areas, s.ofWinners, s.ofScores, s.code = part.File, classmap.NewAreas(s.legend.Winners), nil, nil, nil
	for _, m := range s.maps {
		if path := m.paths[s.file]; outputs.Extension(path) == ".png" && picture.CheckSides(part.Width, part.Height) != nil {
			return fmt.Errorf("%w: %s would have %dx%d pixels, which is too many for PNG; write a .tif", ErrWrongOutput, path, part.Width, part.Height)
		}
		file, err := s.Files.Create(m.paths[s.file])
		if err != nil {
			return err
		}
		open, err := m.start(file, m.paths[s.file], part)
		if err != nil {
			return err
		}
		if m.showsScores {
			s.ofScores = append(s.ofScores, open)
		} else {
			s.ofWinners = append(s.ofWinners, open)
		}
	}
	return nil
}

func (s *pictureSink) endPicture() error {
	if s.areas == nil { // none has been started
		return nil
	}
	if s.sieve != nil {
		if err := s.sieve.Flush(); err != nil {
			return err
		}
	}
	for _, open := range slices.Concat(s.ofWinners, s.ofScores) {
		if err := open.finish(); err != nil {
			return err
		}
	}
	if s.showsValues {
		s.addValueRows()
		return nil
	}
	for winner := -1; winner < s.legend.Winners; winner++ {
		if s.areas.Pixels(winner) > 0 {
			s.addWinnerRow(winner)
		}
	}
	return nil
}

func (s *pictureSink) addWinnerRow(winner int) {
	code, hectares := "", ""
	if s.code != nil {
		code = strconv.Itoa(s.code(winner))
	}
	if s.areas.Placed() {
		hectares = strconv.FormatFloat(s.areas.Hectares(winner), 'f', -1, 32)
	}
	cells := s.row(s.legend.Cells(winner), strconv.Itoa(s.areas.Pixels(winner)), colors.Hex(s.colors[winner-noData]), s.legend.Label(winner), s.inputs[s.file], s.maps[0].paths[s.file], code)
	s.summary.rows = append(s.summary.rows, summaryRow{cells, hectares})
}

func (s *pictureSink) finish() error { return s.endPicture() }
