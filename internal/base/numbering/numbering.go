// Package numbering numbers rows by their places in one input after another.
package numbering

import "slices"

// Counter goes through the rows in order. Its zero value is before the first.
type Counter struct {
	// Next is the number after the greatest so far.
	Next int
	// start is the number of the current input's first row.
	start int
}

// Take returns the numbers of count more rows, whose places in their own input are given. Nil means 0, 1, 2 and so on.
// Places that come after those so far are of the same input. Any others are of a new one, which starts at Next.
func (c *Counter) Take(places []int, count int) []int {
	numbers := Range(places, 0, count)
	if count == 0 {
		return numbers
	}
	if c.start+slices.Min(numbers) < c.Next {
		c.start = c.Next
	}
	for i := range numbers {
		numbers[i] += c.start
	}
	c.Next = slices.Max(numbers) + 1
	return numbers
}

// Range copies the places of rows [start, end). Nil means 0, 1, 2 and so on.
func Range(places []int, start, end int) []int {
	if places != nil {
		return slices.Clone(places[start:end])
	}
	numbers := make([]int, end-start)
	for i := range numbers {
		numbers[i] = start + i
	}
	return numbers
}

// IsPlain reports whether the numbers are 0, 1, 2 and so on, and so need not be kept.
func IsPlain(numbers []int) bool {
	for i, number := range numbers {
		if number != i {
			return false
		}
	}
	return true
}
