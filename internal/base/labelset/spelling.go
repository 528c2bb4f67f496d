package labelset

import (
	"cmp"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	numeral = regexp.MustCompile(`^[-+]?((0|[1-9]\d{0,39})(\.\d{0,40})?|\.\d{1,40})([eE][-+]?\d{1,3})?$`)
	// Among labels that are not all numbers, such as 1D3 and 1E3, this is a code.
	bareExponent = regexp.MustCompile(`^\d+[eE]\d+$`)
)

// Value spells a label's number in one way for each, and is empty for other text. A leading zero makes a code, as in 007.
func Value(label string) (value string, whole bool) {
	if !numeral.MatchString(label) {
		return "", false
	}
	exact, _ := new(big.Rat).SetString(label) // it takes any numeral
	if exact.IsInt() {
		return exact.RatString(), true
	}
	rounded, _ := exact.Float64() // NumPy writes 0.1 as 1.000000000000000056e-01
	return strconv.FormatFloat(rounded, 'e', -1, 64), false
}

// Aliases maps each label that only spells another's number differently, such as 0.0 or +0 for 0, to that other: one of
// the classes if there is one, and otherwise the shortest. A class is never an alias. Plain fractions that occur
// together, such as 1.1 and 1.10, stay apart, since they may be sections or versions. TRUE and True are one too.
func Aliases(classes, labels []string) map[string]string {
	present, known := setOf(labels), setOf(classes)
	all := shortestFirst(known)
	for _, label := range shortestFirst(present) {
		if !known[label] {
			all = append(all, label)
		}
	}
	if len(all) == len(known) {
		return nil
	}
	codes := slices.ContainsFunc(all, func(label string) bool { return !numeral.MatchString(label) })
	names, aliases := map[string]string{}, map[string]string{}
	for _, label := range all {
		value, whole := Value(label)
		if strings.EqualFold(label, "true") || strings.EqualFold(label, "false") {
			value, whole = strings.ToLower(label), true
		}
		switch name, seen := names[value]; {
		case value == "", codes && bareExponent.MatchString(label):
		case !seen:
			names[value] = label
		case !known[label] && (whole || !present[name] || strings.ContainsAny(name+label, "eE")):
			aliases[label] = name
		}
	}
	return aliases
}

// Respell replaces [Aliases]. It copies the labels if there are any.
func Respell(classes, labels []string) []string {
	aliases := Aliases(classes, labels)
	if len(aliases) == 0 {
		return labels
	}
	respelled := make([]string, len(labels))
	for i, label := range labels {
		respelled[i] = cmp.Or(aliases[label], label)
	}
	return respelled
}

// Classes is [Sort] with the spellings of one label taken as one, as in training.
func Classes(labels []string) []string { return Sort(Respell(nil, Sort(labels))) }

func setOf(labels []string) map[string]bool {
	set, last := map[string]bool{}, ""
	for _, label := range labels {
		if label != last && label != "" && !set[label] {
			set[label] = true
		}
		last = label
	}
	return set
}

func shortestFirst(set map[string]bool) []string {
	return slices.SortedFunc(maps.Keys(set), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
}
