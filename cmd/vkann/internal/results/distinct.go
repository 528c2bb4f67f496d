package results

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets"
)

const (
	// MostColors is about how many colours' predictions are remembered at once. Few photographs have more.
	MostColors = 3_000_000
	// MostBands is how many a colour may have. Rows with more, such as window features, seldom repeat.
	MostBands = 3
)

// The work of taking in a new colour, and of predicting a row beyond its arithmetic, in the units of [trained.Model.RowWork].
const newColorWork, rowOverhead = 1500, 500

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
	firstTwo       uint64
	last           uint32
	winner         int32
	score          float32
	clamped, apart uint8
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

// reserve keeps most slots free, even after so many more colours.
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
func (t *colorTable) lookUp(x nets.Matrix, p *trained.Prediction, first int, unknown []int32) []int32 {
	winners, scores, clamped, apart := p.Winners, p.Scores[:len(p.Winners)], 0, 0
	for i := range winners { // with no branch to wait for, many slots are on their way from memory at once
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
		winners[i], scores[i], clamped, apart = c.winner, c.score, clamped+int(c.clamped), apart+int(c.apart)
	}
	p.Clamped, p.Apart = clamped, apart
	return unknown
}

// distinctPredictor predicts each distinct colour once, over all the pictures of a run.
type distinctPredictor struct {
	trained.Predictor
	rowWork float64
	table   colorTable
	unknown [][]int32 // for each piece, the pixels whose colours were not in the table
	// Where too few colours repeat to repay the table, it is left out for a number of batches that doubles each time.
	pause, pausedFor int
}

// takesColors reports whether a batch's rows are colours.
func takesColors(part Part) bool {
	return part.Pattern == nets.Pixel && part.Cols <= MostBands && part.Remainders == nil
}

// Predict gives only the winners, the scores and the counts, which are all that pixels can ask for.
func (d *distinctPredictor) Predict(ctx context.Context, x nets.Matrix) (trained.Prediction, error) {
	if d.pausedFor < d.pause {
		d.pausedFor++
		return d.Predictor.Predict(ctx, x)
	}
	if len(d.table.colors) > MostColors {
		d.table = colorTable{}
	}
	p := trained.Prediction{Winners: make([]int32, x.Rows), Scores: make([]float32, x.Rows)}
	if err := d.lookUp(ctx, x, &p); err != nil {
		return p, err
	}
	known := len(d.table.colors)
	fresh := d.addUnknown(x, p.Winners)
	if err := d.predictFresh(ctx, fresh, d.table.colors[known:]); err != nil {
		return p, err
	}
	for _, pixels := range d.unknown {
		for _, i := range pixels {
			c := &d.table.colors[p.Winners[i]]
			p.Winners[i], p.Scores[i], p.Clamped, p.Apart = c.winner, c.score, p.Clamped+int(c.clamped), p.Apart+int(c.apart)
		}
	}
	d.pause, d.pausedFor = 2*d.pause+1, 0
	if float64(x.Rows-fresh.Rows)*(d.rowWork+rowOverhead) >= float64(fresh.Rows)*newColorWork {
		d.pause = 0
	}
	return p, nil
}

// lookUp spreads the pixels over the cores.
func (d *distinctPredictor) lookUp(ctx context.Context, x nets.Matrix, p *trained.Prediction) error {
	pieces := (x.Rows + piecePixels - 1) / piecePixels
	d.unknown = slices.Grow(d.unknown[:0], pieces)[:pieces]
	d.table.reserve(0)
	var clamped, apart atomic.Int64
	err := parallel.For(ctx, pieces, 8*piecePixels, func(from, to int) {
		for piece := from; piece < to; piece++ {
			first, end := piece*piecePixels, min(x.Rows, (piece+1)*piecePixels)
			part := trained.Prediction{Winners: p.Winners[first:end], Scores: p.Scores[first:end]}
			d.unknown[piece] = d.table.lookUp(x.Slice(first, end), &part, first, d.unknown[piece][:0])
			clamped.Add(int64(part.Clamped))
			apart.Add(int64(part.Apart))
		}
	})
	p.Clamped, p.Apart = int(clamped.Load()), int(apart.Load())
	return err
}

// addUnknown puts the listed pixels' colours in the table, notes each one's index there, and returns the new colours as rows.
func (d *distinctPredictor) addUnknown(x nets.Matrix, indices []int32) nets.Matrix {
	fresh, t := nets.Matrix{Cols: x.Cols}, &d.table
	for _, pixels := range d.unknown {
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

func (d *distinctPredictor) predictFresh(ctx context.Context, fresh nets.Matrix, colors []knownColor) error {
	if fresh.Rows == 0 {
		return nil
	}
	p, err := d.Predictor.Predict(ctx, fresh)
	if err != nil {
		return err
	}
	for i := range colors {
		colors[i].winner, colors[i].score = p.Winners[i], p.Scores[i]
		if p.Apart > 0 && p.ApartByRow[i] {
			colors[i].apart = 1
		}
	}
	if p.Clamped > 0 {
		for i, count := range p.ClampedByRow() {
			colors[i].clamped = uint8(count)
		}
	}
	return nil
}
