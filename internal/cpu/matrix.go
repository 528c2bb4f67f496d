package cpu

import (
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

const panelWidth = simd.PanelWidth

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// operand is a matrix with a stride for its rows and another for its columns.
type operand struct {
	values   []float32
	row, col int
}

func viewed(values []float32, v kernel.View, batch, row, col int) operand {
	return operand{values[v.At(batch, row, col):], v.Row, v.Col}
}

func (o operand) transposed() operand { return operand{o.values, o.col, o.row} }

// panels is a matrix that is stored in panels of panelWidth columns. The last panel is padded.
type panels struct {
	values     []float32
	panel, row int // the strides between panels, and between rows
}

func packedSize(rows, cols int) int { return rows * ceilDiv(cols, panelWidth) * panelWidth }

// packed stores each panel contiguously, which suits the operand of a product that is read many times.
func packed(values []float32, rows int) panels { return panels{values, rows * panelWidth, panelWidth} }

// newRowMajor allocates a row-major matrix. Its rows are an odd number of cache lines apart, so that a column spreads over the whole
// cache.
func newRowMajor(rows, cols int) panels {
	stride := (ceilDiv(cols, panelWidth) | 1) * panelWidth
	return panels{make([]float32, rows*stride), panelWidth, stride}
}

// operand views a row-major matrix as an operand.
func (p panels) operand() operand { return operand{p.values, p.row, 1} }

// head returns the first rows of a row-major matrix, with their padding.
func (p panels) head(rows int) []float32 { return p.values[:rows*p.row] }

func (p panels) from(row, col int) panels {
	return panels{p.values[row*p.row+col/panelWidth*p.panel:], p.panel, p.row}
}

// repeated views one row of p as a matrix in which every row is that one.
func (p panels) repeated(row int) panels { return panels{p.values[row*p.row:], p.panel, 0} }

var (
	zeros = panels{values: make([]float32, panelWidth)}
	ones  = operand{values: []float32{1}}
)

// fill copies rows × cols of a matrix into p.
func (p panels) fill(from operand, rows, cols int) {
	for j := 0; j < cols; j += panelWidth {
		for i := range rows {
			to, source := p.from(i, j).values[:min(panelWidth, cols-j)], from.values[i*from.row+j*from.col:]
			if from.col == 1 {
				copy(to, source)
				continue
			}
			for k := range to {
				to[k] = source[k*from.col]
			}
		}
	}
}

// maxDepth keeps a panel of b in the first-level cache while it is multiplied by all of a's rows. It changes no result.
const maxDepth = 256

// multiply sets c = start + a·b, where a is m×k and b is k×n. start may be c.
func multiply(c, start panels, a operand, b panels, m, n, k int) {
	depth := ceilDiv(k, ceilDiv(k, maxDepth))
	for first := 0; first < k; first, start = first+depth, c {
		run, runs := 0, ceilDiv(n, panelWidth)
		for ; simd.Wide && run+4 <= runs; run += 4 {
			simd.FourPanels(c.values[run*c.panel:], c.row, c.panel, start.values[run*start.panel:], start.row, start.panel,
				a.values[first*a.col:], a.row, a.col, b.values[run*b.panel+first*b.row:], b.row, b.panel, m, min(depth, k-first))
		}
		for ; run < runs; run++ {
			simd.Panel(c.values[run*c.panel:], c.row, start.values[run*start.panel:], start.row,
				a.values[first*a.col:], a.row, a.col, b.values[run*b.panel+first*b.row:], b.row, m, min(depth, k-first))
		}
	}
}

func activate(f kernel.Activation, x []float32) {
	switch f {
	case kernel.ReLU:
		simd.ReLU(x)
	case kernel.Sigmoid:
		simd.Sigmoid(x)
	case kernel.Tanh:
		simd.Tanh(x)
	}
}

// timesSlope multiplies x by f′ where f gave y.
func timesSlope(f kernel.Activation, x, y []float32) {
	switch f {
	case kernel.ReLU:
		simd.ReLUSlope(x, y)
	case kernel.Sigmoid:
		simd.SigmoidSlope(x, y)
	case kernel.Tanh:
		simd.TanhSlope(x, y)
	}
}
