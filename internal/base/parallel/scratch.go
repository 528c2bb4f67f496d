package parallel

import "unsafe"

// cacheLine is in bytes: a line on some processors, and a pair that is fetched together on others.
const cacheLine = 128

// Pad goes at both ends of a struct that one goroutine writes at every call, to keep others' data off its cache lines.
type Pad [cacheLine]byte

// Scratch returns n values that one goroutine writes at every call. They are s's own, uncleared, if it has room.
// New ones take whole cache lines, at whose start the allocator then puts them.
func Scratch[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	size := int(unsafe.Sizeof(s[0]))
	step := cacheLine / min(cacheLine, size&-size)
	return make([]T, n, (n+step-1)/step*step)
}
