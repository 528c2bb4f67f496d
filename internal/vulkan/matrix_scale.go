package vulkan

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
)

// doubleFloat is a value of glsl/double_float.glsl.
type doubleFloat struct{ high, low float32 }

func newDoubleFloat(v float64) doubleFloat {
	return doubleFloat{float32(v), float32(v - float64(float32(v)))}
}

func (d doubleFloat) value() float64 { return float64(d.high) + float64(d.low) }

// scaleColumn is the Column of glsl/matrix_rows.glsl.
type scaleColumn struct {
	factor, offsetRest doubleFloat
	offset             float32
	shift              int32
	isConstant         uint32
	constant           float32
}

func scaleColumns(rows kernel.Scaled) []scaleColumn {
	const largestOffset = 120 // as a power of two. Any value but such an offset itself is out of range, whatever the shift
	columns := make([]scaleColumn, len(rows.Span))
	for j, span := range rows.Span {
		factor := float64(max(1, rows.Grid)) / span * rows.Gain
		shift := math.Ilogb(factor)
		factor = math.Ldexp(factor, -shift)
		if rows.Offset[j] != 0 {
			shift = min(shift, largestOffset-math.Ilogb(rows.Offset[j]))
		}
		offset := math.Ldexp(rows.Offset[j], shift)
		columns[j] = scaleColumn{newDoubleFloat(factor), newDoubleFloat(offset - float64(float32(offset))), float32(offset), int32(shift), 0, 0}
	}
	for _, c := range rows.Constants {
		columns[c.Feature].isConstant, columns[c.Feature].constant = 1, c.Value
	}
	return columns
}

// scale records making patterns at the start of a buffer, or checking them. The caller holds the matrix.
func (m *matrix) scale(s *stream, to scratch, rows kernel.Scaled, check bool) {
	const lengthWords = 3
	s.check(matrixVariant(conformance.SmallScaling(rows.Unit, rows.Grid > 0)))
	s.upload(&m.columns, raw(scaleColumns(rows)))
	most := max(1, min(chunkBytes/4, m.blockValues)/(1+rows.TailLength()+lengthWords))
	for first := 0; first < rows.Count && s.err == nil; first += most {
		part := rows.Part(first, min(most, rows.Count-first))
		push := matrixRowsPush{
			count: part.Count, features: m.cols, stride: part.Stride, firstRow: part.First,
			tailStart: len(part.List), lengthsStart: len(part.List) + len(part.Tail), firstPattern: first, grid: part.Grid,
		}
		s.reserve(&m.rowWords, max(1, push.lengthsStart+lengthWords*part.Count*oneIf(part.Unit)))
		if part.List != nil {
			s.writeAt(m.rowWords, 0, raw(part.List))
		}
		if len(part.Tail) > 0 {
			s.writeAt(m.rowWords, 4*push.tailStart, raw(part.Tail))
		}
		if part.Unit {
			matrixLengths.on(s, matrixLengthsConstants{perIteration: ceilDiv(m.cols, maxLoopIterations/2)}).items(part.Count, 32*m.cols, push, m.values, m.rowWords, m.columns)
		}
		matrixScale.on(s, matrixScaleConstants{unit: part.Unit, onGrid: part.Grid > 0, check: check}).
			items(part.Count*part.Stride, 24, push, m.values, m.rowWords, m.columns, to)
	}
}

func (m *matrix) CheckScaled(ctx context.Context, rows kernel.Scaled) (kernel.Checked, error) {
	rows.Stride, rows.Tail = m.cols, nil
	found := make([]uint32, 2)
	if err := m.run(ctx, func(s *stream) {
		s.zero(&m.answer, len(found))
		m.scale(s, m.answer, rows, true)
		s.read(m.answer, raw(found))
	}); err != nil || found[0] == 0 {
		return kernel.Checked{Clamped: int(found[1])}, err
	}
	place, value := int(^found[0]), make([]float32, 1)
	row, feature := rows.Row(place/m.cols), place%m.cols
	err := m.values.Read(4*(row*m.cols+feature), raw(value))
	return kernel.Checked{Bad: true, Row: row, Feature: feature, Value: value[0]}, err
}

func (m *matrix) ReadScaled(ctx context.Context, rows kernel.Scaled, patterns []float32) error {
	return m.run(ctx, func(s *stream) {
		for first, part := range (input{resident: &rows, rows: rows.Count, stride: rows.Stride}).parts(chunkBytes / 4 / rows.Stride) {
			s.reserve(&m.answer, part.rows*part.stride)
			m.scale(s, m.answer, *part.resident, false)
			s.read(m.answer, raw(patterns[first*part.stride:][:part.rows*part.stride]))
		}
	})
}
