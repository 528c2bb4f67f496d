package results

import (
	"bytes"
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/safetext"
	"github.com/vkann/vkann/internal/trained"
)

// pictureSink writes maps for each picture, and counts the pixels of each winner.
type pictureSink struct {
	*Writer
	legend               trained.Legend
	labelled             bool
	colors               []color.NRGBA
	classMaps, matchMaps []string // by input

	file   int
	open   []sink
	counts []int // by winner − noData
	table  bytes.Buffer
}

func (w *Writer) newPictureSink() (_ sink, err error) {
	s := &pictureSink{Writer: w, legend: w.model.Legend(), file: -1}
	s.labelled, s.colors = !s.legend.ByClass && len(w.model.Classes()) > 0, palette(s.legend.Winners)
	if s.classMaps, err = w.planMaps("-o", w.Output, ".classes.png", ".png", ".npy"); err != nil {
		return nil, err
	}
	if w.MatchMap != "" {
		if s.matchMaps, err = w.planMaps("--match-map", w.MatchMap, ".match.png", ".png"); err != nil {
			return nil, err
		}
	}
	s.addRow(s.legend.Columns, "pixels", "color", "label", "file", "map")
	return s, nil
}

func (s *pictureSink) addRow(cells []string, pixels, color, label, file, classMap string) {
	cells = append(slices.Clone(cells), pixels, color)
	if s.labelled {
		cells = append(cells, label)
	}
	fmt.Fprintln(&s.table, safetext.Row(append(cells, file, classMap)...))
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

func (s *pictureSink) startPicture(part Part) error {
	s.file, s.counts = part.File, make([]int, len(s.colors))
	file, err := s.Files.Create(s.classMaps[s.file])
	if err != nil {
		return err
	}
	if extension(s.classMaps[s.file]) == ".npy" {
		array, err := newArrayFile(file, part.Width)
		if err != nil {
			return err
		}
		s.open = []sink{array}
	} else {
		s.open = []sink{newClassMap(file, part.Width, part.Height, s.colors)}
	}
	if s.matchMaps != nil {
		if file, err = s.Files.Create(s.matchMaps[s.file]); err != nil {
			return err
		}
		s.open = append(s.open, newMatchMap(file, part.Width, part.Height))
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
				s.legend.Label(winner), s.inputs[s.file], s.classMaps[s.file])
		}
	}
	return nil
}

func (s *pictureSink) finish() error {
	if err := s.endPicture(); err != nil {
		return err
	}
	if err := s.Files.Commit(); err != nil {
		return err
	}
	_, err := s.table.WriteTo(s.Stdout)
	return err
}
