// Package profile adds up the rows of each group in the data's own units, for [nets.Profiles].
package profile

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Sums has what each group's rows add up to. A nil one stands for sums that are not known: it takes no rows, and has no profiles.
type Sums struct {
	features int
	rows     []int64
	// These have a row of features for each group. Gaps counts the values that totals lacks, and is nil while there are none.
	totals []float64
	gaps   []int64
}

// New returns the sums of no rows.
func New(groups, features int) *Sums {
	return &Sums{features: features, rows: make([]int64, groups), totals: make([]float64, groups*features)}
}

// Clone returns a copy that shares nothing.
func (s *Sums) Clone() *Sums {
	if s == nil {
		return nil
	}
	return &Sums{s.features, slices.Clone(s.rows), slices.Clone(s.totals), slices.Clone(s.gaps)}
}

// Add takes rows in memory or on a device, each with its group.
func (s *Sums) Add(ctx context.Context, x nets.Matrix, groups []int32) error {
	if s == nil {
		return nil
	}
	if onDevice := model.KernelMatrix(x); onDevice != nil {
		for _, group := range groups {
			s.rows[group]++
		}
		return onDevice.SumGroups(ctx, groups, s.totals)
	}
	x = model.Readable(x)
	// The parts depend on the sizes alone, so the sums do not depend on the number of cores. Each is far larger than its sums.
	const mostParts, leastValues, leastRowsPerGroup = 32, 1 << 17, 16
	parts := make([]*Sums, min(mostParts, x.Rows*x.Cols/leastValues, x.Rows/len(s.rows)/leastRowsPerGroup))
	if len(parts) < 2 {
		s.AddRows(x, groups)
		return nil
	}
	err := parallel.For(ctx, len(parts), leastValues, func(from, to int) {
		for i := from; i < to; i++ {
			start, end := parallel.Cut(x.Rows, i, len(parts)), parallel.Cut(x.Rows, i+1, len(parts))
			parts[i] = New(len(s.rows), s.features)
			parts[i].AddRows(x.Slice(start, end), groups[start:end])
		}
	})
	for i := 0; err == nil && i < len(parts); i++ {
		s.merge(parts[i], nil)
	}
	return err
}

// AddRows is Add for rows in memory, on the caller's goroutine. It passes over a row whose group is negative.
func (s *Sums) AddRows(x nets.Matrix, groups []int32) {
	if s == nil {
		return
	}
	whole := !x.Gaps && len(x.Filled) == 0
	filled, remainders := byFeature(x.Filled, x.Cols), byFeature(x.Remainders, x.Cols)
	coded, row := model.CodedRows(x), []float32(nil)
	for i, group := range groups {
		if group < 0 {
			continue
		}
		s.rows[group]++
		if coded == nil {
			row = x.Values[i*x.Cols:][:x.Cols]
		} else {
			row = parallel.Scratch(row, x.Cols)
			coded.Expand(row, i)
		}
		first := int(group) * s.features
		totals := s.totals[first:][:len(row)]
		if whole && remainders == nil {
			for j, v := range row {
				totals[j] += float64(v)
			}
			continue
		}
		for j, v := range row {
			switch {
			case math.IsNaN(float64(v)) || filled != nil && filled[j] != nil && filled[j][i]:
				s.addGaps(first+j, 1)
			case remainders != nil && remainders[j] != nil:
				totals[j] += float64(v) + remainders[j][i]
			default:
				totals[j] += float64(v)
			}
		}
	}
}

// byFeature turns a map into a list, which is quicker to look in. It is nil for an empty map.
func byFeature[T any](columns map[int][]T, features int) [][]T {
	if len(columns) == 0 {
		return nil
	}
	list := make([][]T, features)
	for j, column := range columns {
		list[j] = column
	}
	return list
}

func (s *Sums) addGaps(place int, count int64) {
	if s.gaps == nil {
		s.gaps = make([]int64, len(s.totals))
	}
	s.gaps[place] += count
}

// merge adds group g of more to group into[g], or to g itself if into is nil.
func (s *Sums) merge(more *Sums, into []int32) {
	for from, rows := range more.rows {
		to := from
		if into != nil {
			to = int(into[from])
		}
		s.rows[to] += rows
		floats.Add(s.totals[to*s.features:][:s.features], more.totals[from*s.features:][:s.features])
		for j := 0; more.gaps != nil && j < s.features; j++ {
			s.addGaps(to*s.features+j, more.gaps[from*s.features+j])
		}
	}
}

// Regroup returns the sums of larger groups, where group g lies within into[g].
func (s *Sums) Regroup(into []int32) *Sums {
	larger := New(int(slices.Max(into))+1, s.features)
	larger.merge(s, into)
	return larger
}

// OverRanks returns the sums of every rank's rows.
func (s *Sums) OverRanks(group ranks.Group) (*Sums, error) {
	type share struct {
		Rows, Gaps []int64
		Totals     []float64
	}
	shares, err := ranks.Gather(group, share{s.rows, s.gaps, s.totals})
	all := New(len(s.rows), s.features)
	for i := 0; err == nil && i < len(shares); i++ {
		all.merge(&Sums{s.features, shares[i].Rows, shares[i].Totals, shares[i].Gaps}, nil)
	}
	return all, err
}

// Profiles works out the means.
func (s *Sums) Profiles() *nets.Profiles {
	if s == nil {
		return nil
	}
	p := &nets.Profiles{Overall: s.Regroup(make([]int32, len(s.rows))).means(0)}
	for group, rows := range s.rows {
		p.Rows, p.Means = append(p.Rows, int(min(rows, math.MaxInt))), append(p.Means, s.means(group))
	}
	return p
}

func (s *Sums) means(group int) []float64 {
	means := make([]float64, s.features)
	for j := range means {
		place, values := group*s.features+j, s.rows[group]
		if s.gaps != nil {
			values -= s.gaps[place]
		}
		means[j] = math.NaN()
		if values > 0 {
			means[j] = s.totals[place] / float64(values)
		}
	}
	return means
}

// Put adds the sums to a model file.
func (s *Sums) Put(f *model.File) {
	if s == nil {
		return
	}
	model.Put(f, "profile.rows", s.rows)
	model.Put(f, "profile.totals", s.totals)
	if s.gaps != nil {
		model.Put(f, "profile.gaps", s.gaps)
	}
}

// Read takes the sums of a number of groups from a model file. They are nil if it has none.
func Read(f *model.File, groups int) (_ *Sums, err error) {
	if !f.Has("profile.rows") {
		return nil, nil
	}
	s := &Sums{features: f.Features}
	s.rows, err = model.Get[int64](f, "profile.rows", groups)
	if err == nil {
		s.totals, err = model.Get[float64](f, "profile.totals", limits.Product(groups, f.Features))
	}
	if err == nil && f.Has("profile.gaps") {
		s.gaps, err = model.Get[int64](f, "profile.gaps", len(s.totals))
	}
	if err != nil {
		return nil, err
	}
	for place, total := range s.totals {
		rows := s.rows[place/s.features]
		if rows < 0 || !(math.Abs(total) <= 2*math.MaxFloat32*float64(rows)) || s.gaps != nil && (s.gaps[place] < 0 || s.gaps[place] > rows) {
			return nil, model.Damaged("the sums of its clusters' rows are out of range")
		}
	}
	return s, nil
}
