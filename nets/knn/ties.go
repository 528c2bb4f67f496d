package knn

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// This file decides which rows are equally far from a query. A device's distances only say which rows might be. Those are
// compared on the host, by their values, so that every device finds the same ties.

const (
	// float32Error is the most that rounding to float32 changes a value, as a share of it. A direction has been rounded twice.
	float32Error, directionError = 0x1p-24, 0x1p-23
	// deviceError bounds the relative error of the difference between two distances that a device reports.
	deviceError = 2e-5
	// sumError allows for float64 sums, such as those that gave each feature its span.
	sumError = 0x1p-36
)

// query is one row of the input, in the space. Its values are nil while only the device has them.
type query struct {
	values []float32
	// zero marks a vector without a direction, which is equally far from all rows.
	zero bool
}

// reading gives a feature's value, and a bound on its error.
type reading func(s *space, feature int, v float32) (value, slack float64)

// asStored is the reading by which the index orders the rows.
func asStored(_ *space, _ int, v float32) (value, slack float64) { return float64(v), 0 }

// unrounded undoes the rounding to float32 of a value that was a whole number, or a decimal of up to six digits, in the data. So
// 1 and 3 are equally far from 2 under any scale, and so are 0.1 and 0.3 from 0.2. A direction's rounding can only be allowed for.
func unrounded(s *space, feature int, v float32) (value, slack float64) {
	const digits, float64Error = 6, 0x1p-51
	if s.directions {
		return float64(v), directionError * math.Abs(float64(v))
	}
	offset, span := s.scaling.Offset[feature], s.scaling.Span[feature]
	own := scaler.Unscale(float64(v), offset, span)
	value = scaler.Scale(math.RoundToEven(own), offset, span)
	if float32(value) == v {
		return value, float64Error * math.Abs(value)
	}
	shift := 1.0
	for size := max(math.Abs(own), math.Abs(offset)); size*shift < math.Pow10(digits-1) && shift < 1e20; {
		shift *= 10
	}
	decimal := math.RoundToEven(own*shift) / shift
	read := decimal
	if !s.isPrecise(feature) {
		read = float64(float32(decimal))
	}
	if float32(scaler.Scale(read, offset, span)) != v {
		return float64(v), 0
	}
	value = scaler.Scale(decimal, offset, span)
	return value, float64Error * (math.Abs(value) + math.Abs(decimal/span))
}

// compare returns −1 if row a is nearer to the query than row b, 1 if it is further, and 0 on a tie. It sums the difference between
// the two distances, feature by feature, which keeps its digits for a query that is far from both.
func (s *space) compare(q query, a, b []float32, read reading) int {
	if q.zero {
		return 0
	}
	excess, bound := s.onZeroAxis(a)-s.onZeroAxis(b), 0.0
	for j, v := range q.values[:s.features] {
		if a[j] == b[j] {
			continue
		}
		x, xSlack := read(s, j, v)
		p, pSlack := read(s, j, a[j])
		r, rSlack := read(s, j, b[j])
		apart := math.Abs(p - r)
		if s.metric == kernel.Manhattan {
			x = max(min(p, r), min(max(p, r), x)) // beyond either row, both distances grow alike
			excess += math.Abs(p-x) - math.Abs(r-x)
			bound += sumError*apart + pSlack + rSlack + 2*xSlack
			continue
		}
		toP, toR := math.Abs(p-x), math.Abs(r-x)
		excess += (p - r) * ((p - x) + (r - x))
		bound += sumError*apart*(toP+toR) + 2*(toP*pSlack+toR*rSlack+apart*xSlack)
	}
	switch {
	case excess < -bound:
		return -1
	case excess > bound:
		return 1
	}
	return 0
}

// unroundedDistance is a row's distance from a query that is not zero, as the index would give it for the unrounded values.
func (s *space) unroundedDistance(q query, row []float32) float64 {
	sum := s.onZeroAxis(row)
	for j, v := range q.values[:s.features] {
		if v == row[j] {
			continue
		}
		x, _ := unrounded(s, j, v)
		w, _ := unrounded(s, j, row[j])
		if s.metric == kernel.Manhattan {
			sum += math.Abs(x - w)
		} else {
			sum += (x - w) * (x - w)
		}
	}
	if s.metric == kernel.Manhattan {
		return sum
	}
	return math.Sqrt(sum)
}

// reach bounds the difference between a voter's reported distance and that of any row that ties with it. It allows for the rounding
// of both rows and of the query, before scaling and after.
func (s *space) reach(v *voter) float64 {
	size := s.offsets
	for _, value := range v.values {
		size += 2 * math.Abs(float64(value))
	}
	return deviceError*float64(v.distance) + 4*float32Error*size
}

// ballot is the voters that have a say, nearest first. Those from firstTied on share the votes that the nearer ones leave.
type ballot struct {
	voters    []voter
	firstTied int
	k         int
}

// cut finds the ballot for k votes among a query's nearest voters. It fails if that takes the query's values and they are missing,
// or if a tie may go on past the end of a list that is not complete.
func (s *space) cut(q query, voters []voter, k int, complete bool) (_ ballot, ok bool) {
	if q.zero {
		return ballot{voters, 0, k}, true
	}
	last, rows := 0, int(voters[0].rows)
	for rows < k {
		last++
		rows += int(voters[last].rows)
	}
	reach := s.reach(&voters[last])
	mayTie := func(i int) bool {
		return i >= 0 && i < len(voters) && math.Abs(float64(voters[i].distance-voters[last].distance)) <= reach
	}
	if rows == k && !mayTie(last+1) {
		return ballot{voters[:last+1], last + 1, k}, complete || last+1 < len(voters)
	}
	if q.values == nil {
		return ballot{}, false
	}
	first, end, kth := s.level(q, voters, last)
	seen := end
	for mayTie(end) {
		var least []float32
		_, seen, least = s.level(q, voters, end)
		if s.compare(q, least, kth, unrounded) != 0 {
			break
		}
		end = seen
	}
	for mayTie(first - 1) {
		before, _, least := s.level(q, voters, first-1)
		if s.compare(q, least, kth, unrounded) != 0 {
			break
		}
		first = before
	}
	return ballot{voters[:end], first, k}, complete || seen < len(voters)
}

// level returns the run of voters [first, end) whose stored values are as far from the query as those of voter i. Their order is
// that of the file, so they stand or fall together, with the one whose values sort first.
func (s *space) level(q query, voters []voter, i int) (first, end int, least []float32) {
	least = voters[i].values
	joins := func(other int) bool {
		if other < 0 || other == len(voters) || s.compare(q, voters[other].values, voters[i].values, asStored) != 0 {
			return false
		}
		if slices.Compare(voters[other].values[:s.features], least[:s.features]) < 0 {
			least = voters[other].values
		}
		return true
	}
	first, end = i, i+1
	for joins(first - 1) {
		first--
	}
	for joins(end) {
		end++
	}
	return first, end, least
}
