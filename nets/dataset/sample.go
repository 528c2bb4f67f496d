package dataset

import (
	"math"
	"sort"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/internal/model"
)

// The most pixels and values that are loaded from scenes, unless Options.Sample says otherwise.
const samplePixels, sampleValues = 1 << 19, 1 << 22

// pixelSample keeps a bounded number of pixels. Each has a random key, and is kept while that is under its class's limit.
// When there are too many, the limits of the largest classes fall, so that a rare class keeps all of its pixels.
type pixelSample struct {
	most, seen int
	batch.Batch
	keys    []float32
	members []*sampledClass
	classes map[string]*sampledClass
}

type sampledClass struct {
	limit float32
	count int
}

// newSample takes Options.Sample and the first batch. It returns nil if every row is to be kept.
func newSample(most int, first *batch.Batch) *pixelSample {
	if most == 0 && first.Scene {
		most = max(1, min(samplePixels, sampleValues/first.Cols))
	}
	if most <= 0 || first.Width == 0 || first.Remainders != nil {
		return nil
	}
	s := &pixelSample{most: most, classes: map[string]*sampledClass{}}
	s.Cols, s.Targets = first.Cols, model.NewColumns(len(first.Targets), 0)
	return s
}

// keyOf is from 0 to 1, and depends only on where a pixel is.
func keyOf(file, x, y int) float32 {
	z := (uint64(y)<<32|uint64(x))*0x9e3779b97f4a7c15 + uint64(file+1)*0xd6e8feb86659fd93
	return float32(seeded.Mix(z)>>8) / (1 << 56)
}

func (s *pixelSample) add(b *batch.Batch) {
	var class *sampledClass
	label, row := "", -1
	s.seen, s.Gaps = s.seen+b.Rows, s.Gaps || b.Gaps
	for y, pixel := b.Window.Min.Y, 0; y < b.Window.Max.Y; y++ {
		for x := b.Window.Min.X; x < b.Window.Max.X; x, pixel = x+1, pixel+1 {
			if b.IsAbsent(pixel) {
				continue
			}
			row++
			if own := stratum(b, row); class == nil || own != label {
				label, class = own, s.classOf(own)
			}
			if key := keyOf(b.File, x, y); key <= class.limit {
				s.keep(b, row, key, class)
			}
		}
	}
}

// stratum is a row's label. The rows that have targets are one class.
func stratum(b *batch.Batch, row int) string {
	switch {
	case b.Labels != nil:
		return b.Labels[row]
	case b.Targets != nil && !b.Unlabelled(row):
		return "targets"
	}
	return ""
}

func (s *pixelSample) classOf(label string) *sampledClass {
	if s.classes[label] == nil {
		s.classes[label] = &sampledClass{limit: 1}
	}
	return s.classes[label]
}

func (s *pixelSample) keep(b *batch.Batch, row int, key float32, class *sampledClass) {
	s.Values, s.keys, s.members = append(s.Values, b.Row(row)...), append(s.keys, key), append(s.members, class)
	if b.Labels != nil {
		s.Labels = append(s.Labels, b.Labels[row])
	}
	if b.Groups != nil || s.Groups != nil { // which only polygons give, and other masks may be among them
		s.Groups = append(s.Groups, make([]string, s.Rows+1-len(s.Groups))...)
	}
	if b.Groups != nil {
		s.Groups[s.Rows] = b.Groups[row]
	}
	for t, column := range b.Targets {
		s.Targets[t] = append(s.Targets[t], column[row])
	}
	s.Rows, class.count = s.Rows+1, class.count+1
	if s.Rows > max(s.most, 2*len(s.classes)) {
		s.thin()
	}
}

// thin cuts the largest classes to one size, at which the sample has about nine tenths of its most pixels.
func (s *pixelSample) thin() {
	size := sort.Search(s.Rows, func(size int) bool {
		total := 0
		for _, class := range s.classes {
			total += min(class.count, size)
		}
		return float64(total) >= math.Floor(0.9*float64(s.most))
	})
	for _, class := range s.classes {
		if size := max(1, size); class.count > size {
			class.limit *= float32(size) / float32(class.count)
		}
	}
	dropped := make([]bool, s.Rows)
	for row, class := range s.members {
		if s.keys[row] > class.limit && class.count > 1 {
			dropped[row], class.count = true, class.count-1
		}
	}
	s.Absent, s.keys, s.members = dropped, batch.Without(s.keys, dropped), batch.Without(s.members, dropped)
	s.DropAbsent()
}
