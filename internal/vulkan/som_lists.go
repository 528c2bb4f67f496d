package vulkan

import "slices"

// The jobs and entries of glsl/som_mean.comp.
type (
	meanJob   struct{ target, first, end, earlier uint32 }
	meanEntry struct{ row, count uint32 }
	meanList  struct {
		jobs    []meanJob
		entries []meanEntry
	}
)

// pieceRows bounds the rows in one sum, however many a unit wins.
const pieceRows = 256

// meanLists says which rows of a chunk go to which unit. Float atomics would spare
// the host this sorting of indices, but are optional and add in no fixed order.
type meanLists struct {
	pieces meanList // rows into pieces
	units  meanList // pieces into units
	places []uint32 // by unit
}

// build lists the rows by winner, and adds them to counts.
func (l *meanLists) build(results []bestTwo, counts []uint32) {
	l.places = append(l.places[:0], make([]uint32, len(counts))...)
	for _, result := range results {
		l.places[result.Unit]++
	}
	l.pieces = meanList{l.pieces.jobs[:0], slices.Grow(l.pieces.entries[:0], len(results))[:len(results)]}
	l.units = meanList{l.units.jobs[:0], l.units.entries[:0]}
	var next uint32
	for unit, won := range l.places {
		if won == 0 {
			continue
		}
		l.places[unit] = next
		firstPiece := uint32(len(l.pieces.jobs))
		for end := next + won; next < end; next = min(end, next+pieceRows) {
			piece, size := uint32(len(l.pieces.jobs)), min(pieceRows, end-next)
			l.pieces.jobs = append(l.pieces.jobs, meanJob{target: piece, first: next, end: next + size})
			l.units.entries = append(l.units.entries, meanEntry{piece, size})
		}
		l.units.jobs = append(l.units.jobs, meanJob{uint32(unit), firstPiece, uint32(len(l.pieces.jobs)), counts[unit]})
		counts[unit] += won
	}
	for row, result := range results {
		l.pieces.entries[l.places[result.Unit]] = meanEntry{uint32(row), 1}
		l.places[result.Unit]++
	}
}
