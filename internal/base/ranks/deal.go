package ranks

import "os"

// DealFiles returns the files [first, end) for one of size ranks. Each rank gets consecutive files with about the same number of
// bytes, and at least one file if there are enough.
func DealFiles(paths []string, rank, size int) (first, end int) {
	sizes, left := make([]float64, len(paths)), 0.0
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil { // the rank that reads it reports any error
			sizes[i] = float64(info.Size())
		}
		sizes[i]++
		left += sizes[i]
	}
	for r := range rank + 1 {
		first = end
		due, taken := left/float64(size-r), 0.0
		for end < len(paths) && (end == first || r == size-1 || taken+sizes[end]/2 <= due && len(paths)-end > size-r-1) {
			taken, end = taken+sizes[end], end+1
		}
		left -= taken
	}
	return first, end
}
