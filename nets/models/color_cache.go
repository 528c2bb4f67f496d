package models

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/som"
)

const (
	// mostColors is about how many colours' answers are remembered at once. Few photographs have more.
	mostColors = 3_000_000
	// mostBands is how many values a colour may have. Rows with more, such as window features, seldom repeat.
	mostBands = 3
)

// The cost of taking in a new colour, and of answering a row apart from its arithmetic, in the units of [Description.RowCost].
const newColorCost, rowOverhead = 1500, 500

// piecePixels is how many pixels a goroutine looks up at a time.
const piecePixels = 1 << 14

// colorKey holds the bits of up to three bands.
type colorKey struct {
	firstTwo uint64
	last     uint32
}

func keyOf(values []float32, bands, row int) colorKey {
	first := bands * row
	return colorKey{uint64(math.Float32bits(values[first])) | uint64(math.Float32bits(values[first+bands>>1]))<<32, math.Float32bits(values[first+bands-1])}
}

// knownColor is a colour's prediction. It holds the key's parts, since the padding of a whole key would add a third.
type knownColor struct {
	firstTwo uint64
	last     uint32
	winner   int32
	score    float32
	clamped  uint8
	anomaly  bool
}

func (c *knownColor) is(k colorKey) bool { return c.firstTwo^k.firstTwo|uint64(c.last^k.last) == 0 }

// colorTable is a hash table with linear probing. Colours lie in the order in which they came, so those of neighbouring pixels share cache lines.
type colorTable struct {
	colors []knownColor
	slots  []int32 // a colour's index + 1, or 0 if free
	shift  uint8
}

// home is the slot where the search for a key starts.
func (t *colorTable) home(k colorKey) int {
	high, low := bits.Mul64(k.firstTwo^0x9e3779b97f4a7c15, uint64(k.last)^0xc2b2ae3d27d4eb4f)
	return int((high ^ low) * 0xd6e8feb86659fd93 >> (t.shift & 63))
}

// find returns the key's slot, or the free one where it belongs.
func (t *colorTable) find(k colorKey) (slot int, index int32) {
	for slot = t.home(k); ; slot = (slot + 1) & (len(t.slots) - 1) {
		index = t.slots[slot] - 1
		if index < 0 || t.colors[index].is(k) {
			return slot, index
		}
	}
}

// reserve makes room for more colours, such that most slots stay free.
func (t *colorTable) reserve(more int) {
	needed := len(t.colors) + more
	if 5*needed/2 < len(t.slots) {
		return
	}
	width := max(8, bits.Len(uint(5*needed/2)))
	t.slots, t.shift = make([]int32, 1<<width), uint8(64-width)
	t.colors = slices.Grow(t.colors, 2<<width/5-len(t.colors))
	for i, c := range t.colors {
		slot, _ := t.find(colorKey{c.firstTwo, c.last})
		t.slots[slot] = int32(i + 1)
	}
}

// lookUp fills in the pixels of known colours, and adds the others to a list, counting from first.
func (t *colorTable) lookUp(x nets.Matrix, p *nets.Prediction, first int, unknown []int32) []int32 {
	winners, scores, clamped := p.Winners, p.Scores[:len(p.Winners)], 0
	for i := range winners { // this loop has no branch, so the processor fetches many slots at once
		winners[i] = t.slots[t.home(keyOf(x.Values, x.Cols, i))] - 1
	}
	for i, index := range winners {
		if key := keyOf(x.Values, x.Cols, i); index >= 0 && !t.colors[index].is(key) {
			_, index = t.find(key)
		}
		if index < 0 {
			unknown = append(unknown, int32(first+i))
			continue
		}
		c := &t.colors[index]
		winners[i], scores[i], clamped = c.winner, c.score, clamped+int(c.clamped)
		if c.anomaly {
			p.Anomalies[i] = true
		}
	}
	p.Clamped = clamped
	return unknown
}

// colorCache answers each distinct colour once, over all the pictures of a run.
type colorCache struct {
	classifyRows func(context.Context, nets.Matrix) (nets.Prediction, error)
	clampedByRow func(nets.Matrix) []int // Fuzzy ART's
	rowCost      float64
	// shape says which fields are given. A winner's class and cluster are looked up afterwards, in classes and clusters.
	shape             model.Shape
	classes, clusters []int32

	table   colorTable
	unknown [][]int32 // for each piece, the pixels whose colours were not in the table
	// When few colours repeat, the table costs more than it saves. It is then skipped for pause batches, and for longer each time.
	pause, pausedFor int
}

// cachesColors is false for a scene's own bands, which seldom repeat, and where more is wanted than the cache holds.
func (d *Description) cachesColors(extras Extras) bool {
	schema := d.model.Schema()
	return extras == Extras{} && len(schema.Means) <= mostBands && schema.Bands == nil && schema.Targets == nil
}

func newColorCache(b *BulkClassifier, d *Description) *colorCache {
	c := &colorCache{classifyRows: b.Classify, rowCost: d.RowCost}
	if classes := d.model.Classes(); len(classes) > 0 {
		c.classes = labelset.Places(classes, d.Legend.Labels())
	}
	if fuzzy, isART := b.classifier.(*art.Classifier); isART {
		c.clampedByRow = fuzzy.ClampedByRow
	}
	if m, isMap := d.model.(*som.Model); isMap {
		c.clusters = m.Clusters()
	}
	c.shape = model.Shape{
		Winners: true, Scores: true, Classes: c.classes != nil, Clusters: c.clusters != nil,
		Anomalies: d.Kind.GivesDensity && d.Legend.Grouping != nil,
	}
	return c
}

func (cache *colorCache) classify(ctx context.Context, x nets.Matrix) (p nets.Prediction, _ error) {
	if cache.pausedFor < cache.pause {
		cache.pausedFor++
		return cache.classifyRows(ctx, x)
	}
	if len(cache.table.colors) > mostColors {
		cache.table = colorTable{}
	}
	cache.shape.Resize(&p, x.Rows)
	if err := cache.lookUp(ctx, x, &p); err != nil {
		return p, err
	}
	known := len(cache.table.colors)
	fresh := cache.addUnknown(x, p.Winners)
	if err := cache.classifyFresh(ctx, fresh, cache.table.colors[known:]); err != nil {
		cache.table = colorTable{}           // it has colours without answers
		if errors.Is(err, nets.ErrInvalid) { // so that the error counts x's rows, and not the new colours
			return cache.classifyRows(ctx, x)
		}
		return p, err
	}
	for _, pixels := range cache.unknown {
		for _, i := range pixels {
			c := &cache.table.colors[p.Winners[i]]
			p.Winners[i], p.Scores[i], p.Clamped = c.winner, c.score, p.Clamped+int(c.clamped)
			if c.anomaly {
				p.Anomalies[i] = true
			}
		}
	}
	model.LookUp(p.Classes, cache.classes, p.Winners)
	model.LookUp(p.Clusters, cache.clusters, p.Winners)
	cache.pause, cache.pausedFor = 2*cache.pause+1, 0
	if float64(x.Rows-fresh.Rows)*(cache.rowCost+rowOverhead) >= float64(fresh.Rows)*newColorCost {
		cache.pause = 0
	}
	return p, nil
}

// lookUp spreads the pixels over the cores.
func (cache *colorCache) lookUp(ctx context.Context, x nets.Matrix, p *nets.Prediction) error {
	pieces := (x.Rows + piecePixels - 1) / piecePixels
	cache.unknown = slices.Grow(cache.unknown[:0], pieces)[:pieces]
	cache.table.reserve(0)
	var clamped atomic.Int64
	err := parallel.For(ctx, pieces, 8*piecePixels, func(from, to int) {
		for piece := from; piece < to; piece++ {
			first, end := piece*piecePixels, min(x.Rows, (piece+1)*piecePixels)
			part := nets.Prediction{Winners: p.Winners[first:end], Scores: p.Scores[first:end]}
			if p.Anomalies != nil {
				part.Anomalies = p.Anomalies[first:end]
			}
			cache.unknown[piece] = cache.table.lookUp(x.Slice(first, end), &part, first, cache.unknown[piece][:0])
			clamped.Add(int64(part.Clamped))
		}
	})
	p.Clamped = int(clamped.Load())
	return err
}

// addUnknown puts the listed pixels' colours in the table, notes each one's index there, and returns the new colours as rows.
func (cache *colorCache) addUnknown(x nets.Matrix, indices []int32) nets.Matrix {
	fresh, t := nets.Matrix{Cols: x.Cols}, &cache.table
	for _, pixels := range cache.unknown {
		t.reserve(len(pixels))
		for _, i := range pixels {
			key := keyOf(x.Values, x.Cols, int(i))
			slot, index := t.find(key)
			if index < 0 {
				index = int32(len(t.colors))
				t.colors, t.slots[slot] = append(t.colors, knownColor{firstTwo: key.firstTwo, last: key.last}), index+1
				fresh.Rows, fresh.Values = fresh.Rows+1, append(fresh.Values, x.Row(int(i))...)
			}
			indices[i] = index
		}
	}
	return fresh
}

func (cache *colorCache) classifyFresh(ctx context.Context, fresh nets.Matrix, colors []knownColor) error {
	if fresh.Rows == 0 {
		return nil
	}
	p, err := cache.classifyRows(ctx, fresh)
	if err != nil {
		return err
	}
	for i := range colors {
		colors[i].winner, colors[i].score = p.Winners[i], p.Scores[i]
		colors[i].anomaly = p.Anomalies != nil && p.Anomalies[i]
	}
	if p.Clamped > 0 {
		for i, count := range cache.clampedByRow(fresh) {
			colors[i].clamped = uint8(count)
		}
	}
	return nil
}
