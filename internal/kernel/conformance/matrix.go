package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// matrixPair is the same values on the back end and on the reference.
type matrixPair struct {
	got, want  kernel.Matrix
	rows, cols int
}

// matrixCases have nothing to check on a back end that computes in the host's memory.
func matrixCases() []Case {
	var cases []Case
	add := func(name string, run func(trial) error) {
		cases = append(cases, Case{"matrix/" + name, func(t trial) error {
			if _, own := t.backend.(kernel.MatrixBackend); !own {
				return nil
			}
			return run(t)
		}})
	}
	add("products", trial.matrixProducts)
	add("reductions", trial.matrixReductions)
	add("bad values", trial.badValues)
	for _, c := range []struct {
		name       string
		rows, cols int
		values     valueSource
	}{
		{"one value", 1, 1, normal},
		{"segments and one", 2049, 5, normal},
		{"far from zero", 1025, 3, wholeNumbers(200, 1<<23)},
		{"huge", 129, 4, times(normal, 3e37)},
		{"denormal", 63, 7, times(normal, 1e-41)},
		{"any size", 65, 9, anySize},
		{"most features", 2, 70_001, normal},
	} {
		add("scaling/"+c.name, func(t trial) error {
			rows, _ := c.values.draw(t, c.rows, 0, c.cols)
			return t.withMatrix(rows.Values, c.cols, t.scalings)
		})
	}
	return cases
}

func (t trial) withMatrix(values []float32, cols int, work func(matrixPair) error) error {
	m := matrixPair{rows: len(values) / cols, cols: cols}
	var err error
	if m.got, m.want, err = onBoth(t, func(b kernel.Backend) (kernel.Matrix, error) {
		return b.(kernel.MatrixBackend).NewMatrix(m.rows, cols, values)
	}); err != nil {
		return err
	}
	defer m.got.Close()
	return work(m)
}

func onPair[T any](m matrixPair, work func(kernel.Matrix) (T, error)) (got, want T, _ error) {
	got, gotErr := work(m.got)
	want, wantErr := work(m.want)
	return got, want, errors.Join(gotErr, wantErr)
}

func agreeOn[T comparable](what string, m matrixPair, work func(kernel.Matrix) (T, error)) error {
	got, want, err := onPair(m, work)
	return errors.Join(err, same(what, []T{got}, []T{want}))
}

func (t trial) matrixProducts() (err error) {
	for _, p := range []kernel.Product{
		{Batch: 3, M: 97, N: 31, K: 257, TransposeB: true, Activation: kernel.ReLU},
		{Batch: 2, M: 5, N: 3, K: 70_001, TransposeA: true, Activation: kernel.Tanh},
	} {
		left, right, bias := t.uniform(p.Batch*p.M*p.K, 3), t.uniform(p.Batch*p.K*p.N, 1/math.Sqrt(float64(p.K))), t.uniform(p.Batch*p.N, 1)
		err = errors.Join(err, t.withMatrix(left, 1, func(a matrixPair) error {
			return t.withMatrix(right, 1, func(b matrixPair) error {
				return t.withMatrix(slices.Repeat([]float32{-7e7}, p.Batch*p.M*p.N), 1, func(c matrixPair) error {
					got, want := make([]float32, c.rows), make([]float32, c.rows)
					return errors.Join(
						t.backend.(kernel.MatrixBackend).MultiplyInto(t.ctx, p, a.got, b.got, bias, c.got),
						t.reference.(kernel.MatrixBackend).MultiplyInto(t.ctx, p, a.want, b.want, bias, c.want),
						c.got.Read(got), c.want.Read(want), allNear("the product", got, want, 3e-5))
				})
			})
		}))
	}
	return err
}

func (t trial) matrixReductions() (err error) {
	for _, n := range []int{1, 4097, slices.Max(reductionLengths)} {
		rows, _ := wholeNumbers(3, 1).draw(t, n, 0, 1)
		rows.Values[n-1] = 0
		err = errors.Join(err, t.withMatrix(rows.Values, 1, func(m matrixPair) error {
			return errors.Join(
				agreeOn("the sum", m, func(m kernel.Matrix) (float32, error) { return m.Sum(t.ctx) }),
				agreeOn("the least", m, func(m kernel.Matrix) (kernel.Extreme, error) { return m.Min(t.ctx) }),
				agreeOn("the greatest", m, func(m kernel.Matrix) (kernel.Extreme, error) { return m.Max(t.ctx) }))
		}))
	}
	return err
}

func (t trial) badValues() (err error) {
	const rows, cols, first, second = 1500, 3, 3001, 4499
	for _, bad := range []float32{1, 2e15, -math.MaxFloat32, float32(math.Inf(-1)), float32(math.NaN())} {
		values := t.uniform(rows*cols, 1)
		values[first], values[second] = bad, bad
		err = errors.Join(err, t.withMatrix(values, cols, func(m matrixPair) error {
			err := agreeOn("the first that is not finite", m, func(m kernel.Matrix) (int, error) { return m.FirstNotFinite(t.ctx) })
			plain := kernel.Scaled{Count: rows, Offset: make([]float64, cols), Span: []float64{1, 1, 1}, Gain: 1, Stride: cols}
			onGrid, unit, held := plain, plain, plain
			onGrid.Grid, unit.Unit, held.Constants = 1<<20, true, []kernel.Constant{{Feature: first % cols, Value: 1}}
			for _, s := range []kernel.Scaled{plain, onGrid, unit, held, plain.Select([]int{7, second / cols, first / cols}), plain.Part(1001, 400)} {
				err = errors.Join(err, agreeOn("the check", m, func(m kernel.Matrix) (string, error) { // as text, since NaN equals nothing
					found, err := m.CheckScaled(t.ctx, s)
					return fmt.Sprintf("%+v", found), err
				}))
			}
			return err
		}))
	}
	return err
}

// summaries returns the reference's.
func (t trial) summaries(m matrixPair) ([]kernel.Summary, error) {
	got, want, err := onPair(m, func(m kernel.Matrix) ([]kernel.Summary, error) { return m.Summarize(t.ctx) })
	return want, errors.Join(err, alike("the summaries", got, want, func(a, b kernel.Summary) bool {
		return a.Least == b.Least && a.Greatest == b.Greatest && a.Origin == b.Origin &&
			math.Abs(a.Sum-b.Sum) <= 1e-12*math.Sqrt(b.Squares*float64(m.rows)) && math.Abs(a.Squares-b.Squares) <= 1e-12*b.Squares
	}))
}

// scalings compares the summaries, and then patterns that are scaled by the reference's.
func (t trial) scalings(m matrixPair) error {
	want, err := t.summaries(m)
	err = errors.Join(err, t.groupSums(m, want))
	standard := kernel.Scaled{Count: m.rows, Gain: 1, Stride: kernel.Stride(m.cols)}
	for _, c := range want {
		span := math.Sqrt(c.Squares / float64(m.rows))
		if span == 0 {
			span = 1
		}
		standard.Offset, standard.Span = append(standard.Offset, float64(c.Origin)+c.Sum/float64(m.rows)), append(standard.Span, span)
	}
	unit, onGrid, listed := standard, standard.Part(m.rows/3, m.rows-m.rows/3), standard.Select(t.random.Perm(m.rows))
	unit.Offset, unit.Span, unit.Unit = make([]float64, m.cols), slices.Repeat([]float64{1}, m.cols), true
	onGrid.Grid = 255 << 21
	listed.Gain, listed.Stride = 1<<20, kernel.Stride(m.cols+2)
	listed.Tail = t.uniform(m.rows*listed.TailLength(), 9)
	held, heldUnit := onGrid, unit
	held.Constants = []kernel.Constant{{Feature: m.cols / 2, Value: want[m.cols/2].Greatest}}
	heldUnit.Constants = held.Constants
	for _, s := range []kernel.Scaled{standard, unit, onGrid, listed, held, heldUnit} {
		err = errors.Join(err, t.scaled(m, s))
	}
	return err
}

// groupSums has one group with half of the rows, many small ones, and an empty one. Each sum is compared as a share of its column's bound.
func (t trial) groupSums(m matrixPair, columns []kernel.Summary) error {
	const count = 40
	groups := make([]int32, m.rows)
	for row := range groups {
		groups[row] = int32(max(1, t.random.IntN(2*count)-count))
	}
	got, want, err := onPair(m, func(matrix kernel.Matrix) ([]float64, error) {
		sums := make([]float64, count*m.cols)
		err := matrix.SumGroups(t.ctx, groups, sums)
		for i := range sums {
			c := columns[i%m.cols]
			sums[i] /= float64(m.rows) * float64(max(-c.Least, c.Greatest, math.SmallestNonzeroFloat32))
		}
		return sums, err
	})
	return errors.Join(err, alike("the groups' sums", got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-12 }))
}

// scaled allows a value to be one float or one step of the grid out, as one in a thousand may be: it was that near a tie.
func (t trial) scaled(m matrixPair, s kernel.Scaled) error {
	got, want, err := onPair(m, func(m kernel.Matrix) ([]float32, error) {
		patterns := poisoned(s.Count*s.Stride, float32(-7e7))
		return patterns, m.ReadScaled(t.ctx, s, patterns[:len(patterns)-1])
	})
	different := 0
	err = errors.Join(err, alike("the patterns", got, want, func(a, b float32) bool {
		const leastExact = 0x1p-100 // below it, the low part of a double float is denormal
		steps := int64(math.Float32bits(a)) - int64(math.Float32bits(b))
		if steps == 0 || s.Grid == 0 && math.Abs(float64(b)) < leastExact && math.Abs(float64(a-b)) < leastExact/(1<<22) {
			return true
		}
		different++
		return steps == 1 || steps == -1
	}))
	if err == nil && different > 1+len(want)/1000 {
		err = fmt.Errorf("%d of %d values are rounded the other way", different, len(want))
	}
	return errors.Join(err, agreeOn("the check", m, func(m kernel.Matrix) (kernel.Checked, error) { return m.CheckScaled(t.ctx, s) }))
}
