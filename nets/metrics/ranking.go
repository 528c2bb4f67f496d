package metrics

import (
	"math"
	"math/bits"
	"slices"
)

// mostExactValues bounds the probabilities that all the rankings of one evaluation keep one by one.
const mostExactValues = 1 << 21

// ranking orders rows by a probability, and knows which of them are positive. It is exact up to a number of rows. Past that it
// counts the rows in bins, which are evenly spaced in the logarithm of the distance from 0 or from 1, whichever is nearer.
type ranking struct {
	keys     []uint32 // a probability's bits, and then a 1 for a positive row
	mostKeys int
	bins     [][2]int64 // the negative rows, and the positive ones
	shift    int        // the bits of a float32 that a bin drops
}

// newRanking makes one of a number that share the memory. Up to 16 of them have 1,024 bins for each factor of two.
func newRanking(sharers int) ranking {
	const mantissaBits, mostBinBits = 23, 10
	return ranking{mostKeys: mostExactValues / sharers, shift: mantissaBits - min(mostBinBits, max(0, 14-bits.Len(uint(sharers-1))))}
}

func (r *ranking) add(probability float32, positive bool) {
	key := math.Float32bits(max(0, min(1, probability))) << 1
	if positive {
		key++
	}
	switch {
	case r.bins != nil:
	case len(r.keys) < r.mostKeys:
		r.keys = append(r.keys, key)
		return
	default:
		r.bins = make([][2]int64, r.bin(1)+1)
		for _, earlier := range r.keys {
			r.count(earlier)
		}
		r.keys = nil
	}
	r.count(key)
}

func (r *ranking) count(key uint32) { r.bins[r.bin(math.Float32frombits(key>>1))][key&1]++ }

func (r *ranking) bin(probability float32) uint32 {
	if probability <= 0.5 {
		return math.Float32bits(probability) >> r.shift
	}
	return 2*r.bin(0.5) - r.bin(1-probability)
}

// probabilityOf gives the end of a bin that is further from a half.
func (r *ranking) probabilityOf(bin uint32) float64 {
	if half := r.bin(0.5); bin > half {
		return 1 - r.probabilityOf(2*half-bin)
	}
	return float64(math.Float32frombits(bin << r.shift))
}

// level counts the rows that have one probability.
type level struct{ probability, positives, negatives float64 }

// levels are in the order of falling probability.
type levels []level

func (r *ranking) levels() (all levels) {
	for bin, counts := range slices.Backward(r.bins) {
		if counts != [2]int64{} {
			all = append(all, level{r.probabilityOf(uint32(bin)), float64(counts[1]), float64(counts[0])})
		}
	}
	slices.Sort(r.keys)
	for _, key := range slices.Backward(r.keys) {
		probability := float64(math.Float32frombits(key >> 1))
		if len(all) == 0 || all[len(all)-1].probability != probability {
			all = append(all, level{probability: probability})
		}
		last := &all[len(all)-1]
		last.positives, last.negatives = last.positives+float64(key&1), last.negatives+float64(1-key&1)
	}
	return all
}

func (all levels) totals() (positives, negatives float64) {
	for _, l := range all {
		positives, negatives = positives+l.positives, negatives+l.negatives
	}
	return positives, negatives
}

// areas gives the AUC, which is the chance that a positive row ranks above a negative one with a tie counting half, and the
// average precision, which is Σ precision × the rise in recall. There must be rows of both sorts.
func (all levels) areas() (auc, averagePrecision float64) {
	var positives, negatives float64
	for _, l := range all {
		auc += l.negatives * (positives + l.positives/2)
		positives, negatives = positives+l.positives, negatives+l.negatives
		averagePrecision += l.positives * positives / (positives + negatives)
	}
	return auc / (positives * negatives), averagePrecision / positives
}

// roc gives the true positive rate against the false positive rate, without the points that are too close to tell apart in a picture.
func (all levels) roc() []Point {
	const leastStep = 1.0 / 200
	positives, negatives := all.totals()
	points, at := []Point{{}}, Point{}
	for i, l := range all {
		before := at
		at = Point{at.X + l.negatives/negatives, at.Y + l.positives/positives}
		last := points[len(points)-1]
		if at.X-before.X+at.Y-before.Y >= leastStep && before != last { // a long step starts at a corner
			points = append(points, before)
		}
		if at.X-last.X+at.Y-last.Y >= leastStep || i == len(all)-1 {
			points = append(points, at)
		}
	}
	return points
}

// calibration gives the share of positive rows against the mean probability, for up to ten runs of about as many rows each.
func (all levels) calibration() (points []Point) {
	const mostRuns, leastRunRows = 10, 20
	positives, negatives := all.totals()
	total := positives + negatives
	runs := max(1, min(mostRuns, math.Floor(total/leastRunRows)))
	var done, rows, probabilities, hits float64
	for _, l := range slices.Backward(all) {
		count := l.positives + l.negatives
		rows, probabilities, hits = rows+count, probabilities+count*l.probability, hits+l.positives
		if math.Floor((done+rows)*runs/total) > math.Floor(done*runs/total) {
			points = append(points, Point{probabilities / rows, hits / rows})
			done, rows, probabilities, hits = done+rows, 0, 0, 0
		}
	}
	return points
}
