package results

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
)

// pictureSink writes maps for each picture, and counts the pixels of each winner.
type pictureSink struct {
	*Writer
	colors []color.NRGBA
	maps   []plannedMap // the class map first

	file   int
	open   []sink
	counts []int // by winner − noData
}

// plannedMap is one kind of map, with a path for each input.
type plannedMap struct {
	paths []string
	start func(file *outputs.File, path string, part Part) (sink, error)
}

func (w *Writer) newPictureSink() (sink, error) {
	if w.legend.Scoring == trained.LogDensity && (w.regroup == nil && outputs.Extension(w.Output) != ".npy" || w.MatchMap != "" || w.Redraw != "") {
		return nil, fmt.Errorf("%w: a model without labels gives each pixel only a log density; write those with -o NAME.npy, or train with --contamination for a map of anomalies", ErrWrongOutput)
	}
	s := &pictureSink{Writer: w, colors: palette(w.legend.Colors()), file: -1}
	if err := s.plan(); err != nil {
		return nil, err
	}
	s.addRow(s.legend.Columns, "pixels", "color", "label", "file", "map")
	return s, nil
}

func (s *pictureSink) addRow(cells []string, pixels, color, label, file, classMap string) {
	cells = append(slices.Clone(cells), pixels, color)
	if s.labelColumn {
		cells = append(cells, label)
	}
	fmt.Fprintln(&s.summary, safetext.Row(append(cells, file, classMap)...))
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
	for _, winner := range part.Winners {
		s.counts[winner-noData]++
	}
	for _, open := range s.open {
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
		if own, err = ownColors(s.model); err != nil {
			return err
		}
	}
	for i, m := range []struct {
		flag, value, suffix string
		extensions          []string
		start               func(*outputs.File, string, Part) (sink, error)
	}{
		{"-o", s.Output, ".classes.png", []string{".png", ".npy"}, func(file *outputs.File, path string, p Part) (sink, error) {
			if outputs.Extension(path) == ".npy" {
				return s.newArrayFile(file, p.Width)
			}
			return newClassMap(file, p.Width, p.Height, s.colors), nil
		}},
		{"--match-map", s.MatchMap, ".match.png", []string{".png"}, func(file *outputs.File, _ string, p Part) (sink, error) {
			return newMatchMap(file, p.Width, p.Height, s.legend.Scoring == trained.Distance), nil
		}},
		{"--redraw", s.Redraw, ".redrawn.png", []string{".png"}, func(file *outputs.File, _ string, p Part) (sink, error) {
			return newClassMap(file, p.Width, p.Height, palette(own)), nil
		}},
	} {
		if i > 0 && m.value == "" {
			continue
		}
		paths, err := s.planMaps(m.flag, m.value, m.suffix, m.extensions...)
		if err != nil {
			return err
		}
		s.maps = append(s.maps, plannedMap{paths, m.start})
	}
	return nil
}

func (s *pictureSink) startPicture(part Part) error {
	s.file, s.counts, s.open = part.File, make([]int, len(s.colors)), nil
	for _, m := range s.maps {
		file, err := s.Files.Create(m.paths[s.file])
		if err != nil {
			return err
		}
		open, err := m.start(file, m.paths[s.file], part)
		if err != nil {
			return err
		}
		s.open = append(s.open, open)
	}
	return nil
}

func (s *pictureSink) endPicture() error {
	for _, open := range s.open {
		if err := open.finish(); err != nil {
			return err
		}
	}
	for i, count := range s.counts {
		if winner, c := i+noData, s.colors[i]; count > 0 {
			s.addRow(s.legend.Cells(winner), strconv.Itoa(count), fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B),
				s.legend.Label(winner), s.inputs[s.file], s.maps[0].paths[s.file])
		}
	}
	return nil
}

func (s *pictureSink) finish() error { return s.endPicture() }
