// Package bands chooses a raster's bands, and matches them to a model's by name and by units.
package bands

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/numbering"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
)

// List is some bands, in order. Indices into it count from 0.
type List []nets.Band

// Of describes all of a raster's bands.
func Of(r *raster.Raster) (all List) {
	for _, b := range r.Bands {
		all = append(all, nets.Band{Name: b.Name, NamedByFile: r.NamedByFile, Scale: b.Scale, Offset: b.Offset, Whole: b.Type.Whole()})
	}
	return all
}

// At lists those at some indices.
func (all List) At(indices []int) (some List) {
	for _, i := range indices {
		some = append(some, all[i])
	}
	return some
}

// Names quotes the first few, for a message.
func (all List) Names() string {
	var names []string
	for _, band := range all {
		names = append(names, band.Name)
	}
	return columns.List(names)
}

// HasNames reports whether any band has one.
func (all List) HasNames() bool {
	return slices.ContainsFunc(all, func(b nets.Band) bool { return b.Name != "" })
}

var leadingZeros = regexp.MustCompile(`(^|[^\d.])0+(\d)`)

// key spells a name in one way for any case and spacing, and for B02 and B2.
func key(name string) string { return leadingZeros.ReplaceAllString(category.Fold(name), "$1$2") }

// index lists, by key, those of some bands that have a name.
func (all List) index(among []int) map[string][]int {
	found := map[string][]int{}
	for _, i := range among {
		if name := key(all[i].Name); name != "" {
			found[name] = append(found[name], i)
		}
	}
	return found
}

var numberOrRange = regexp.MustCompile(`^(\d+)(?:\s*[-–:]\s*(\d+))?$`)

// ParseRange reads a number, or a range such as 2-4. One that is too large for an int gives the largest.
func ParseRange(item string) (first, last int, is bool) {
	match := numberOrRange.FindStringSubmatch(strings.TrimSpace(item))
	if match == nil {
		return 0, 0, false
	}
	first, _ = strconv.Atoi(match[1])
	last, _ = strconv.Atoi(cmp.Or(match[2], match[1]))
	return first, last, true
}

// Pick finds the bands that a user listed, each item by numbers from 1 or else by name. A whole name wins over its commas.
func (all List) Pick(items []string) (picked []int, _ error) {
	byName := all.index(seeded.Sequence(len(all)))
	for _, item := range items {
		parts := strings.Split(item, ",")
		if byName[key(item)] != nil {
			parts = []string{item}
		}
		for _, part := range parts {
			found, err := all.find(part, byName)
			if err != nil {
				return nil, err
			}
			for _, band := range found {
				if slices.Contains(picked, band) {
					return nil, fmt.Errorf("band %d is chosen twice", band+1)
				}
				picked = append(picked, band)
			}
		}
	}
	return picked, nil
}

func (all List) find(item string, byName map[string][]int) ([]int, error) {
	first, last, isRange := ParseRange(item)
	switch named := byName[key(item)]; {
	case isRange && min(first, last) >= 1 && max(first, last) <= len(all):
		found := numbering.Range(nil, min(first, last)-1, max(first, last))
		if first > last {
			slices.Reverse(found)
		}
		return found, nil
	case len(named) == 1:
		return named, nil
	case len(named) > 1:
		return nil, fmt.Errorf("bands %d and %d are both named %.40q; give a number", named[0]+1, named[1]+1, item)
	case isRange:
		return nil, fmt.Errorf("there is no band %d: it has %d", max(first, last), len(all))
	case len(byName) == 0:
		return nil, fmt.Errorf("there is no band %.40q: its bands have no names, so give a number from 1 to %d", item, len(all))
	}
	return nil, fmt.Errorf("there is no band %.40q; it has %s", strings.TrimSpace(item), all.Names())
}

// Match gives, for each wanted band, the only one among some that has its name, or −1.
func (all List) Match(wanted List, among []int) []int {
	own, others := all.index(among), wanted.index(seeded.Sequence(len(wanted)))
	found := slices.Repeat([]int{-1}, len(wanted))
	for i, band := range wanted {
		if name := key(band.Name); len(own[name]) == 1 && len(others[name]) == 1 {
			found[i] = own[name][0]
		}
	}
	return found
}

// Contradict reports whether the names speak against taking the bands at some positions for the wanted ones. Found is from [List.Match].
// Where no name is shared, only the bands' own names count: files are named anew for each scene, and a mere number says nothing.
func (all List) Contradict(wanted List, positions, found []int) bool {
	someShared := slices.Max(found) >= 0
	telling := func(b nets.Band) bool {
		return b.Name != "" && (someShared || !b.NamedByFile && !raster.IsDefaultName(b.Name))
	}
	for i, band := range wanted {
		own := all[positions[i]]
		if found[i] >= 0 && found[i] != positions[i] || telling(band) && telling(own) && key(band.Name) != key(own.Name) {
			return true
		}
	}
	return false
}

// Unchanged is the conversion between bands of the same units.
var Unchanged = raster.Conversion{Gain: 1}

// Convert gives what turns a band's samples into another's units. It is in doubt, and changes nothing, if one of the two holds
// integers without a scale while the other has a small scale and an offset: those integers are counts too, but from an unknown zero.
func Convert(from, to nets.Band) (_ raster.Conversion, inDoubt bool) {
	const smallScale, rounding = 0.02, 1e-6 // the second allows for a scale that was stored as float32
	undeclaredCounts := func(b, other nets.Band) bool {
		return b.Whole && b.Scale == 1 && b.Offset == 0 && math.Abs(other.Scale) <= smallScale
	}
	if undeclaredCounts(from, to) || undeclaredCounts(to, from) {
		return Unchanged, from.Offset != to.Offset
	}
	c := raster.Conversion{Gain: from.Scale / to.Scale, Shift: (from.Offset - to.Offset) / to.Scale}
	if math.Abs(c.Gain-1) <= rounding {
		c.Gain = 1
	}
	if math.Abs(from.Offset-to.Offset) <= rounding*math.Abs(to.Offset) {
		c.Shift = 0
	}
	return c, false
}
