package split

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/message"
)

// rowsWith has a row for each letter of its labels or its groups.
func rowsWith(labels, groups string) (data nets.Data) {
	data.Rows = max(len(labels), len(groups))
	if labels != "" {
		data.Labels = strings.Split(labels, "")
	}
	if groups != "" {
		data.Groups = strings.Split(groups, "")
	}
	return data
}

func heldOut(t *testing.T, data nets.Data, share float64, seed uint64) []int {
	t.Helper()
	kept, held, err := HoldOut(data, seeded.Sequence(data.Rows), share, seed)
	expect.Equal(t, slices.Sorted(slices.Values(slices.Concat(kept, expect.Must(held, err)))), seeded.Sequence(data.Rows))
	return held
}

func letters(all []string, rows []int) (text string) {
	for _, row := range rows {
		text += all[row]
	}
	return text
}

func TestEachClassGivesItsShareAndKeepsARow(t *testing.T) {
	data, outcomes := rowsWith(strings.Repeat("a", 16)+"bbbbbbbbc", ""), map[int]bool{}
	for seed := range uint64(20) {
		held := heldOut(t, data, 0.25, seed)
		expect.Equal(t, letters(data.Labels, held), "aaaabb")
		outcomes[held[0]] = true
	}
	expect.Equal(t, len(outcomes) > 3, true)
	expect.Equal(t, len(heldOut(t, rowsWith("aaabbbcccdddeeefff", ""), 0.1, 1)), 2)
	expect.Equal(t, len(heldOut(t, nets.Data{Matrix: nets.Matrix{Rows: 5}}, 0.01, 1)), 1)
	_, _, err := HoldOut(rowsWith("abc", ""), []int{0, 1, 2}, 0.5, 1)
	expect.Refused(t, err, "none of the 3 rows can be held out")
}

func TestGroupsAreHeldOutWhole(t *testing.T) {
	data := rowsWith("aaaaaaaabbbbcc", "ppqqrrssttuuvv")
	for seed := range uint64(20) {
		held := heldOut(t, data, 0.2, seed)
		expect.Equal(t, letters(data.Labels, held), "aabb")
		expect.Equal(t, []int{held[1] - held[0], held[0] % 2, held[3] - held[2], held[2] % 2}, []int{1, 0, 1, 0})
	}
	_, _, err := HoldOut(rowsWith("", "ppp"), []int{0, 1, 2}, 0.5, 1)
	expect.Refused(t, err, "no group can be held out")
}

func TestLaterRowsJudgeEarlierOnes(t *testing.T) {
	data := rowsWith("aabbaabbaab", "")
	data.Split = nets.OrderedSplit
	expect.Equal(t, heldOut(t, data, 0.3, 1), []int{8, 9, 10})
	folds := expect.Must(Deal(data, 3, 1)) // TimeSeriesSplit(3) gives 11 rows three tests of 2
	expect.Equal(t, folds.Of, []int{-1, -1, -1, -1, -1, 0, 0, 1, 1, 2, 2})
	training, held := folds.Rows(1)
	expect.Equal(t, [][]int{training, held}, [][]int{seeded.Sequence(7), {7, 8}})

	data.RowNumbers = []int{20, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	expect.Equal(t, heldOut(t, data, 0.2, 1), []int{0, 10})
	data.RowNumbers, data.Groups = nil, strings.Split("zzzyyxxxxwz", "")
	expect.Equal(t, heldOut(t, data, 0.4, 1), []int{5, 6, 7, 8, 9})
	expect.Equal(t, expect.Must(Deal(data, 2, 1)).Of, []int{-1, -1, -1, -1, -1, 0, 0, 0, 0, 1, -1})
	_, err := Deal(data, 4, 1)
	expect.Refused(t, err, "4 ordered folds need 5 groups, and there are 4")
}

func TestPixelsAreHeldOutByArea(t *testing.T) {
	data := rowsWith("aaaabbbbaaaabbbb", "")
	data.Schema.Pattern = nets.Pixel
	expect.Equal(t, heldOut(t, data, 0.25, 1), []int{10, 11, 14, 15})
	data.Labels, data.Groups = strings.Split("aaaaabbbbaaabbbb", ""), strings.Split("pppppqqqqrrrssss", "")
	folds := expect.Must(Deal(data, 2, 1))
	for fold := range 2 { // by size alone, both polygons of b would share a fold
		_, held := folds.Rows(fold)
		expect.Equal(t, strings.Count(letters(data.Labels, held), "b"), 4)
	}
}

// tableOf has the last column as its target.
func tableOf(rows [][]float64) nets.Data {
	last := len(rows[0]) - 1
	data := nets.Data{Matrix: nets.Matrix{Rows: len(rows), Cols: last}, Targets: make([][]float64, 1)}
	for _, row := range rows {
		for _, v := range row[:last] {
			data.Values = append(data.Values, float32(v))
		}
		data.Targets[0] = append(data.Targets[0], row[last])
	}
	return data
}

func TestSeriesAreToldFromSortedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	noise := random.NormFloat64
	generate := func(n int, next func(i int, before []float64) []float64) (rows [][]float64) {
		before := make([]float64, 4)
		for i := range n {
			before = next(i, before)
			rows = append(rows, before)
		}
		return rows
	}
	sortedBy := func(rows [][]float64, keys ...int) nets.Data {
		for _, key := range slices.Backward(keys) {
			slices.SortStableFunc(rows, func(a, b []float64) int { return cmp.Compare(a[key], b[key]) })
		}
		return tableOf(rows)
	}
	labelled := func(data nets.Data) nets.Data {
		middle := slices.Sorted(slices.Values(data.Targets[0]))[data.Rows/2]
		for _, v := range data.Targets[0] {
			data.Labels = append(data.Labels, strconv.FormatBool(v > middle))
		}
		data.Targets = nil
		return data
	}
	for _, n := range []int{150, 600, 30_000} {
		memory := func(kept float64) [][]float64 {
			return generate(n, func(_ int, b []float64) []float64 {
				return []float64{kept*b[0] + noise(), kept*b[1] + noise(), noise(), kept*b[3] + noise()}
			})
		}
		timed := generate(n, func(i int, b []float64) []float64 { return []float64{float64(i), b[1] + noise(), 0, b[3] + noise()} })
		related := func() [][]float64 {
			return generate(n, func(i int, _ []float64) []float64 {
				x := noise()
				return []float64{x, x + noise()/5, float64(i % 3), math.Sin(x) + noise()/10}
			})
		}
		blocks := generate(n, func(i int, _ []float64) []float64 {
			level := 5 * math.Sin(float64(2*(3*i/n)))
			return []float64{level + noise(), level - noise(), noise(), level + noise()}
		})
		for name, c := range map[string]struct {
			data nets.Data
			want bool
		}{
			"walks": {tableOf(memory(1)), true}, "autoregression": {tableOf(memory(0.9)), true}, "with a clock": {tableOf(timed), true},
			"independent": {tableOf(memory(0)), false}, "by the target": {sortedBy(related(), 3), false}, "by a feature": {sortedBy(related(), 0), false},
			"by two features": {sortedBy(related(), 2, 0), false}, "in blocks": {tableOf(blocks), false}, "by class": {labelled(sortedBy(related(), 3)), false},
		} {
			if FollowsRowBefore(c.data) != c.want {
				t.Errorf("%s, %d rows: want %v", name, n, c.want)
			}
		}
	}

	states := labelled(tableOf(generate(2000, func(i int, b []float64) []float64 { return []float64{b[0] + noise(), 0, 0, math.Sin(float64(i) / 40)} })))
	refusal, _ := errors.AsType[*message.Refusal](Check(states))
	expect.Equal(t, refusal.Options, []message.Option{message.Set("Options.Split", "ordered")})
	expect.Is(t, refusal, nets.ErrInvalid)
	states.Split = nets.RandomSplit
	expect.Equal(t, Check(states), nil)
}
