package labelset

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// decoration is what a terminal, HTML, Markdown or a sentence leaves around a word.
var decoration = regexp.MustCompile(`\x1b\[[\d;]*m|</?[a-z]+>|&nbsp;|^\*\*(\pL.*)\*\*$|[.,;:]+$`)

// Undecorated spells a value without markup, and in one way for any spacing, width and Unicode composition. Bare punctuation stays as it is.
func Undecorated(value string) string {
	plain := strings.Join(strings.Fields(decoration.ReplaceAllString(width.Fold.String(norm.NFC.String(value)), "$1")), " ")
	if !strings.ContainsFunc(plain, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return value
	}
	return plain
}

func countLetters(value string) (letters int) {
	for _, r := range value {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	return letters
}

// Shorter words are symbols, such as Co and CO, or letters of an alphabet. But these go with a longer one, as no does with yes.
const leastLetters = 3

var shortWords = []string{"no", "ja", "si", "sí", "да"}

// Spellings finds the value that another differs from only in case or markup.
type Spellings struct {
	byKey map[string]string // empty where several values have a key
	// caseMatters is set for codes such as hid, hId and hEd, or AaBb and AABB, whose case is their meaning.
	caseMatters bool
}

// NewSpellings knows some values from the start. Others are all the further ones that it will be asked about, if those are known.
func NewSpellings(known, others []string) *Spellings {
	s, twins := &Spellings{byKey: map[string]string{}}, map[string]int{}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, others))))
	for _, value := range all {
		twins[strings.ToLower(value)]++
	}
	s.caseMatters = slices.ContainsFunc(all, func(value string) bool { return twins[strings.ToLower(value)] > 1 && isCode(value) })
	for _, value := range known {
		key := s.key(value)
		if _, taken := s.byKey[key]; taken {
			s.byKey[key] = ""
		} else {
			s.byKey[key] = value
		}
	}
	return s
}

// isCode is true of a short word with a capital inside it, and a small letter too.
func isCode(value string) bool {
	const mostLetters = 4
	letters := []rune(value)
	return len(letters) > 1 && len(letters) <= mostLetters && slices.ContainsFunc(letters[1:], unicode.IsUpper) && slices.ContainsFunc(letters, unicode.IsLower)
}

func (s *Spellings) key(value string) string {
	if numeral.MatchString(value) {
		return value
	}
	plain := Undecorated(value)
	if lower := strings.ToLower(plain); !s.caseMatters && (countLetters(plain) >= leastLetters || slices.Contains(shortWords, lower)) {
		return lower
	}
	return plain
}

// Find returns the one known value that is like this one, or else this one.
func (s *Spellings) Find(value string) string { return cmp.Or(s.byKey[s.key(value)], value) }

// Add is Find, and makes a new value known.
func (s *Spellings) Add(value string) string {
	key := s.key(value)
	if _, taken := s.byKey[key]; !taken {
		s.byKey[key] = value
	}
	return cmp.Or(s.byKey[key], value)
}

// Alike maps each counted value that differs from a known or a commoner one only in case or markup to that one.
func Alike(known []string, counts map[string]int) map[string]string {
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	spellings, aliases := NewSpellings(known, values), map[string]string{}
	for _, value := range values {
		if usual := spellings.Add(value); usual != value {
			aliases[value] = usual
		}
	}
	return aliases
}
