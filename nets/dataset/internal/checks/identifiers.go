package checks

import (
	"math"
	"slices"

	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// FirstValues is the evidence of one feature in the first rows of the first training table. A net would learn the rows' order from an identifier.
type FirstValues struct {
	Column table.Ref
	// Numbers has its values without the gaps. A column of words has Words in their place.
	Numbers []float64
	Words   []string
}

var (
	idName = columns.LazyRegexp(`(?i:(^|[_ .-])(id|uid|uuid|guid|identifier)$|^id[_ .-]|^(row[_ .]?(names?|id|num|number)|unnamed: 0(\.\d+)?|__index_level_\d+__)$)|[a-z]I[Dd]$`)
	// These may also name a measurement, such as a Mach number or a refractive index.
	codeName = columns.LazyRegexp(`(?i)(^|[_ .-])(no|nr|num|number|key|code|serial|account|barcode|phone|index|idx|row|obs|#)\.?$`)
)

// The fewest rows that show a count, and distinct numbers, not to be chance.
const leastCounting, leastDistinct = 10, 50

// MayIdentify reports whether it is worth looking at more of the rows. Few columns are such, even among the thousands of a table with a short sample.
func (v FirstValues) MayIdentify() bool {
	const seldomDistinct = 100
	return idName().MatchString(v.Column.Name) || len(v.Numbers) >= leastCounting && v.areWhole() &&
		((len(v.Numbers) >= seldomDistinct || v.areDense()) && v.areDistinct() || codeName().MatchString(v.Column.Name))
}

// Identifies reports whether the feature is to be left out.
func (v FirstValues) Identifies() bool { return findIdentifier(v) != nil }

// body leaves off the last numbers, which may be a table's totals.
func (v FirstValues) body() []float64 {
	const footRows = 2
	return v.Numbers[:max(min(len(v.Numbers), leastCounting), len(v.Numbers)-footRows)]
}

func (v FirstValues) areWhole() bool {
	return !slices.ContainsFunc(v.body(), func(x float64) bool { return x != math.Trunc(x) })
}

func (v FirstValues) areDistinct() bool {
	seen := map[float64]bool{}
	for _, x := range v.body() {
		if seen[x] {
			return false
		}
		seen[x] = true
	}
	return true
}

func (v FirstValues) countUp() bool {
	body := v.body()
	for i, x := range body {
		if x != body[0]+float64(i) {
			return false
		}
	}
	return len(body) >= leastCounting
}

// areDense is true of numbers that fill half of their range: rows may have been shuffled, and some taken out.
func (v FirstValues) areDense() bool {
	body := v.body()
	return slices.Max(body)-slices.Min(body) < float64(2*len(body))
}

func findIdentifier(v FirstValues) *Finding {
	const long = 1000
	var why string
	switch body := v.body(); {
	case !v.MayIdentify() || !v.areWhole(): // an ID with decimals is an inner diameter
		return nil
	case v.countUp() && (body[0] == 0 || body[0] == 1):
		why = "counts the rows"
	case idName().MatchString(v.Column.Name) && !v.isFlag(),
		codeName().MatchString(v.Column.Name) && len(body) >= leastCounting && v.areDistinct() && (slices.Min(body) >= long || v.countUp() || len(body) >= leastDistinct && v.areDense()):
		why = "is named as an identifier"
	default:
		return nil
	}
	return &Finding{Column: v.Column.Value(), Message: message.New("%s %s, so it is left out; %s copies it to the results", v.Column, why, v.Column.Option("IDs"))}
}

// isFlag is true of a column such as has_id, with two values over many rows.
func (v FirstValues) isFlag() bool {
	return len(v.Numbers)+len(v.Words) >= leastCounting && len(slices.Compact(slices.Sorted(slices.Values(v.Numbers))))+len(slices.Compact(slices.Sorted(slices.Values(v.Words)))) <= 2
}

// findRowNumbers looks for what may be row numbers that were shuffled or filtered, or may be ranks. A measurement would have some value twice.
// Years, seconds since 1970, and ages or degrees in their order, are a table's own steps.
func findRowNumbers(v FirstValues) *Finding {
	const largestStep = 400
	body := v.body()
	if len(body) < leastDistinct || !v.areWhole() || !v.areDistinct() || !v.areDense() || v.Identifies() {
		return nil
	}
	least, greatest := slices.Min(body), slices.Max(body)
	years, seconds := least >= 1500 && greatest <= 2200, least >= 1e9 && greatest <= 3e9
	if years || seconds || least < 0 || v.countUp() && greatest <= largestStep {
		return nil
	}
	ignore := v.Column.Option("Ignore")
	text := message.New("%s has each of nearly all the whole numbers from %s once, so it may number the rows; %s leaves it out", v.Column, spellRange(least, greatest), ignore)
	return &Finding{Column: v.Column.Value(), Message: text, Options: []message.Option{ignore}}
}
