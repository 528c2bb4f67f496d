package summary

import (
	"math"
	"math/rand/v2"
	"slices"
)

// leastSample is the size at which a cell's sample is no longer halved, however many cells there are.
const leastSample = 512

// numbers has a column's values in each cell. It holds them all up to a budget, and then thins out the cells that hold the most.
type numbers struct {
	// The first cells are settled, and take no more values. The open ones follow them.
	settled      []cellTotals
	open         []cellNumbers
	held, budget int
	// smallestSample is the fewest values that a median was estimated from, or 0 if all are exact.
	smallestSample int
	random         *rand.PCG
}

// cellNumbers is one cell's part of a column.
type cellNumbers struct {
	cellTotals
	// Each value is in the sample with a chance of 2^−halvings. Those that float32 holds exactly are kept in half the memory.
	narrow   pile[float32]
	wide     pile[float64]
	halvings uint8
}

// cellTotals is what is left of it once the cell is settled. Ranks send each other its fields.
type cellTotals struct {
	Count int
	// The values add up to Sum + Lost, where Lost is what the additions rounded away.
	Sum, Lost float64
	Median    float64
}

func newNumbers() numbers { return numbers{budget: MostExactRows, random: rand.NewPCG(1, 1)} }

func (c *cellNumbers) sampled() int { return c.narrow.count + c.wide.count }

// add takes values with their cells, and the number of cells so far. It passes over NaN.
func (n *numbers) add(values []float64, cells []int32, count int) {
	n.open = append(n.open, make([]cellNumbers, count-len(n.settled)-len(n.open))...)
	for row, v := range values {
		if math.IsNaN(v) {
			continue
		}
		c := &n.open[int(cells[row])-len(n.settled)]
		sum := c.Sum + v
		part := sum - c.Sum
		c.Count, c.Sum, c.Lost = c.Count+1, sum, c.Lost+((c.Sum-(sum-part))+(v-part)) // Knuth's exact sum of two
		if c.halvings > 0 && n.random.Uint64()&(1<<c.halvings-1) != 0 {
			continue
		}
		if narrow := float32(v); float64(narrow) == v {
			c.narrow.add(narrow)
		} else {
			c.wide.add(v)
		}
		n.held++
	}
	if n.held > n.budget {
		n.thin()
	}
}

// thin halves the largest samples until a quarter of the budget is free. If there are too many cells for that, the budget grows.
func (n *numbers) thin() {
	for most := n.held / 2; n.held > MostExactRows/4*3 && most >= leastSample; most /= 2 {
		for i := range n.open {
			if c := &n.open[i]; c.sampled() > most {
				n.held -= c.sampled()
				c.narrow, c.wide, c.halvings = c.narrow.randomHalf(n.random), c.wide.randomHalf(n.random), c.halvings+1
				n.held += c.sampled()
			}
		}
	}
	n.budget = max(MostExactRows, n.held+n.held/3)
}

// settle works out the median of each cell that has none yet, and frees its sample.
func (n *numbers) settle() {
	var sample []float64
	for _, c := range n.open {
		sample = c.narrow.appendTo(c.wide.appendTo(slices.Grow(sample[:0], c.sampled())))
		if c.halvings > 0 && (n.smallestSample == 0 || len(sample) < n.smallestSample) {
			n.smallestSample = len(sample)
		}
		c.Median = median(sample, n.random)
		n.settled = append(n.settled, c.cellTotals)
	}
	n.open, n.held, n.budget = nil, 0, MostExactRows
}

// of gives a settled cell's mean and median, which are NaN if it has no values. The cell may be −1.
func (n *numbers) of(cell int) (mean, median float64) {
	if cell < 0 || cell >= len(n.settled) || n.settled[cell].Count == 0 {
		return math.NaN(), math.NaN()
	}
	// The quotient's own remainder is added to it, so that the mean of equal values is that value.
	c, count := n.settled[cell], float64(n.settled[cell].Count)
	mean = c.Sum / count
	return mean + (math.FMA(-mean, count, c.Sum)+c.Lost)/count, c.Median
}

// median is the middle value, or the mean of the middle two. It reorders the values, by quickselect.
func median(values []float64, random *rand.PCG) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	middle := len(values) / 2
	for low, high := 0, len(values); high-low > 1; {
		pivot := values[low+int(random.Uint64()%uint64(high-low))]
		below := low + moveBelow(values[low:high], pivot)
		if below == low { // the pivot is the least, and many values may equal it
			below += moveBelow(values[low:high], math.Nextafter(pivot, math.Inf(1)))
			if middle < below || math.IsInf(pivot, 1) {
				break
			}
		}
		if middle < below {
			high = below
		} else {
			low = below
		}
	}
	if len(values)%2 == 1 {
		return values[middle]
	}
	return (slices.Max(values[:middle]) + values[middle]) / 2
}

// moveBelow puts the values below a limit first, and counts them. It swaps every one, since a branch would be mispredicted half of the time.
func moveBelow(values []float64, limit float64) (count int) {
	for i, v := range values {
		values[i], values[count] = values[count], v
		step := 0
		if v < limit {
			step = 1
		}
		count += step
	}
	return count
}
