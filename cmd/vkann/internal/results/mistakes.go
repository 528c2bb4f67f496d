package results

import (
	"cmp"
	"slices"
)

// Mistake counts the rows of one class that were given another. Answer is empty where they were given none.
type Mistake struct {
	Truth, Answer string
	Rows          int
}

// Mistakes lists them all, the commonest first, however many classes there are.
func (m Measures) Mistakes() (all []Mistake) {
	for pair, rows := range m.pairs {
		if pair.truth != pair.answer {
			all = append(all, Mistake{pair.truth, pair.answer, rows})
		}
	}
	slices.SortFunc(all, func(a, b Mistake) int {
		return cmp.Or(b.Rows-a.Rows, cmp.Compare(a.Truth, b.Truth), cmp.Compare(a.Answer, b.Answer))
	})
	return all
}

// Given counts the rows of a class that were given an answer.
func (m Measures) Given(truth, answer string) int { return m.pairs[labelPair{truth, answer}] }
