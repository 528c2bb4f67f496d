// Package classmap works on the map that a model makes of a scene, a batch of pixels at a time: it sieves out small patches,
// measures each class's area, and judges the finished map by reference pixels. It needs the system's GDAL for the first two.
package classmap

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset"
)

// Sieve gives each patch of too few pixels the winner of its largest neighbour, as gdal_sieve.py does. It holds one input's whole map.
type Sieve struct {
	leastPixels, winners int
	use                  func(dataset.Batch, []int32) error

	scene dataset.Batch // what all of the input's batches share
	// The first canvas has 0 for no data, and otherwise 2 + the winner. The second has each pixel's index in names, or is nil without labels.
	canvas, labels *gdal.Canvas
	names          []string
	indices        map[string]int32
}

const firstWinner, mostLabels = 2, math.MaxUint16

// NewSieve takes the number of winners that there are. It passes each finished map to use in strips, from the top down. Their batches
// have no features, and labels only if some of their pixels do. There is a winner for each pixel that has data.
func NewSieve(leastPixels, winners int, use func(batch dataset.Batch, winners []int32) error) *Sieve {
	return &Sieve{leastPixels: leastPixels, winners: winners, use: use, names: []string{""}, indices: map[string]int32{"": 0}}
}

// Add takes a winner for each of a batch's rows. The first batch of another input finishes the map before it.
func (s *Sieve) Add(batch dataset.Batch, winners []int32) error {
	if err := checkBatch(batch, winners, s.winners); err != nil {
		return err
	}
	if batch.File != s.scene.File {
		if err := s.Flush(); err != nil {
			return err
		}
	}
	if err := s.start(batch); err != nil {
		return err
	}
	pixels := make([]int32, batch.Window.Dx()*batch.Window.Dy())
	batch.EachPresent(func(pixel, row int) { pixels[pixel] = firstWinner + winners[row] })
	if err := s.canvas.Write(batch.Window, pixels); err != nil {
		return err
	}
	if labelset.CountLabelled(batch.Labels) == 0 { // memory that is never written is never taken
		return nil
	}
	batch.EachPresent(func(pixel, row int) { pixels[pixel] = s.indexOf(batch.Labels[row]) })
	if len(s.names) > mostLabels {
		return invalid.Errorf("a sieved map is judged by at most %d different labels", mostLabels)
	}
	return s.labels.Write(batch.Window, pixels)
}

// checkBatch takes the number of winners that there are.
func checkBatch(batch dataset.Batch, winners []int32, count int) error {
	if batch.Window.Empty() || len(winners) != batch.Rows {
		return invalid.Errorf("a map needs a picture's pixels, and a winner for each")
	}
	for _, winner := range winners {
		if winner < -1 || int(winner) >= count {
			return invalid.Errorf("winner %d is not one of %d", winner, count)
		}
	}
	return nil
}

func (s *Sieve) start(batch dataset.Batch) (err error) {
	size := image.Pt(batch.Width, batch.Height)
	if s.canvas == nil {
		s.scene = dataset.Batch{File: batch.File, Pattern: batch.Pattern, Width: batch.Width, Height: batch.Height, Place: batch.Place, Scene: batch.Scene}
		s.canvas, err = gdal.NewCanvas(size, firstWinner+s.winners-1)
	}
	if err == nil && s.labels == nil && batch.Labels != nil {
		s.labels, err = gdal.NewCanvas(size, mostLabels)
	}
	if err != nil {
		return fmt.Errorf("the sieve is GDAL's, and %w", err)
	}
	return nil
}

func (s *Sieve) indexOf(label string) int32 {
	if label == "" {
		return 0
	}
	index, known := s.indices[label]
	if !known {
		index = int32(len(s.names))
		s.indices[label], s.names = index, append(s.names, label)
	}
	return index
}

// Flush follows an input's last batch. It sieves the map, passes it on, and frees it.
func (s *Sieve) Flush() error {
	const stripPixels = 1 << 17
	if s.canvas == nil {
		return nil
	}
	defer s.Close()
	err := s.canvas.Sieve(s.leastPixels)
	for top, rows := 0, max(1, stripPixels/s.scene.Width); err == nil && top < s.scene.Height; top += rows {
		err = s.pass(image.Rect(0, top, s.scene.Width, min(top+rows, s.scene.Height)))
	}
	return err
}

func (s *Sieve) pass(strip image.Rectangle) error {
	pixels, err := s.canvas.Read(strip)
	if err != nil {
		return err
	}
	batch, winners := s.scene, pixels[:0]
	batch.Window, batch.Absent = strip, make([]bool, len(pixels))
	for pixel, value := range pixels {
		batch.Absent[pixel] = value == 0
		if value != 0 {
			winners = append(winners, value-firstWinner)
		}
	}
	batch.Rows = len(winners)
	if s.labels != nil {
		indices, err := s.labels.Read(strip)
		if err != nil {
			return err
		}
		if slices.Max(indices) > 0 {
			batch.Labels = make([]string, batch.Rows)
			batch.EachPresent(func(pixel, row int) { batch.Labels[row] = s.names[indices[pixel]] })
		}
	}
	return s.use(batch, winners)
}

// Close drops a map that has not been flushed. Its error is nil.
func (s *Sieve) Close() error {
	s.canvas.Close()
	s.labels.Close()
	s.canvas, s.labels = nil, nil
	return nil
}
