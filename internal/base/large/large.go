// Package large allocates arrays that may take many megabytes.
package large

import "unsafe"

// Make is make([]T, n) for a type without pointers. On Linux it asks for huge pages if the array spans a few. Touching
// fresh memory for the first time otherwise takes several times as long as filling it.
func Make[T any](n int) []T {
	const leastBytes = 4 << 20
	values := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(*new(T))); bytes >= leastBytes {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), bytes))
	}
	return values
}
