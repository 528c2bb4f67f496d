// Package plural writes counts in messages.
package plural

import "fmt"

// Count writes a number and its noun, such as "1 row" or "2 rows".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
