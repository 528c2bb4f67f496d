package knn

import (
	"math"
	"slices"

	"github.com/vkann/vkann/nets/internal/model"
)

// voter is one of the model's rows, or several of one class that are equally far from a query.
type voter struct {
	values    []float32 // as they are searched
	row, rows int32     // the first, and how many there are
	distance  float32   // as the index reports it
	totals    []total   // of each target, for several rows
}

// total is a weighted sum of a target's values. It has twice the digits of a float64, so that the order of its terms does not show
// in their mean.
type total struct{ sum, rest, least, greatest float64 }

func totalOf(value float64) total { return total{sum: value, least: value, greatest: value} }

var emptyTotal = total{least: math.Inf(1), greatest: math.Inf(-1)}

func (t *total) add(other total, weight float64) {
	term := float64(weight * other.sum) // the conversion forbids fusing
	sum := t.sum + term
	taken := sum - t.sum
	t.rest += (t.sum - (sum - taken)) + (term - taken) + math.FMA(weight, other.sum, -term) + weight*other.rest
	t.sum, t.least, t.greatest = sum, min(t.least, other.least), max(t.greatest, other.greatest)
}

// mean stays within the values, and so is exact where they all agree.
func (t *total) mean(weight float64) float64 {
	return max(t.least, min(t.greatest, (t.sum+t.rest)/weight))
}

// teller counts ballots. It belongs to one goroutine.
type teller struct {
	*space
	stored     *model.Stored
	byDistance bool

	weights []float64 // of each row of each voter
	votes   []float64 // for each class
}

// count writes one row of a result. It fails if that takes the query's values and they are missing.
func (t *teller) count(q query, b ballot, result *Result, row int) (ok bool) {
	weight := t.weigh(q, b, false)
	for i, targets := range t.stored.Targets {
		sum := emptyTotal
		for j := range b.voters {
			switch v := &b.voters[j]; {
			case t.weights[j] == 0:
			case v.totals == nil:
				sum.add(totalOf(targets[v.row]), t.weights[j])
			default:
				sum.add(v.totals[i], t.weights[j])
			}
		}
		result.Values[i][row] = sum.mean(weight)
	}
	if len(t.stored.Classes) == 0 {
		return true
	}
	winner := t.tally(b)
	if t.byDistance && !q.zero && t.isClose(b, winner) {
		if q.values == nil {
			return false
		}
		weight = t.weigh(q, b, true)
		winner = t.levelLeaders(t.tally(b))
	}
	probabilities := result.Probabilities.Row(row)
	for class, votes := range t.votes {
		probabilities[class] = float32(votes / weight)
	}
	result.Classes[row], result.Scores[row] = int32(winner), probabilities[winner]
	return true
}

// weigh gives each voter's rows their weight, and returns the sum. If r votes are left for n tied rows, a tied row has r and a nearer
// row n. Those are whole numbers, so equal votes are exactly equal. By distance they are divided by it, or else rows at 0 have them all.
func (t *teller) weigh(q query, b ballot, unround bool) (sum float64) {
	left, tied := float64(b.k), 0.0
	for i := range b.voters {
		if i < b.firstTied {
			left -= float64(b.voters[i].rows)
		} else {
			tied += float64(b.voters[i].rows)
		}
	}
	t.weights = slices.Grow(t.weights[:0], len(b.voters))[:len(b.voters)]
	for i := range b.voters {
		v, weight := &b.voters[i], max(1, tied)
		if i >= b.firstTied {
			weight = left
		}
		switch {
		case !t.byDistance:
		case t.inMetric(float64(b.voters[0].distance)) == 0:
			if t.inMetric(float64(v.distance)) > 0 {
				weight = 0
			}
		case unround:
			weight /= t.inMetric(t.unroundedDistance(q, v.values))
		default:
			weight = float64(float32(weight * t.inMetric(float64(b.voters[0].distance)) / t.inMetric(float64(v.distance)))) // so that sums are exact
		}
		t.weights[i], sum = weight, sum+weight*float64(v.rows)
	}
	return sum
}

// tally adds up each class's votes, and returns the lowest class that has the most.
func (t *teller) tally(b ballot) (winner int) {
	t.votes = slices.Grow(t.votes[:0], len(t.stored.Classes))[:len(t.stored.Classes)]
	clear(t.votes)
	for i := range b.voters {
		class := int(t.stored.Labels[b.voters[i].row])
		t.votes[class] += t.weights[i] * float64(b.voters[i].rows)
		if t.votes[class] > t.votes[winner] || t.votes[class] == t.votes[winner] && class < winner {
			winner = class
		}
	}
	return winner
}

// isClose reports whether the errors of the reported distances could have decided which class has the most votes.
func (t *teller) isClose(b ballot, winner int) bool {
	nearest := &b.voters[0]
	if t.inMetric(float64(nearest.distance)) == 0 {
		return false
	}
	least := t.votes[winner] * (1 - 2*t.reach(nearest)/float64(nearest.distance))
	return slices.ContainsFunc(b.voters, func(v voter) bool {
		class := int(t.stored.Labels[v.row])
		return class != winner && t.votes[class] >= least
	})
}

// levelLeaders gives the winner's votes to each class that has as many but for rounding, and returns the lowest of those.
func (t *teller) levelLeaders(winner int) (lowest int) {
	most, rounding := t.votes[winner], 1e-9
	if t.directions {
		rounding = 16 * directionError
	}
	for class := range slices.Backward(t.votes) {
		if t.votes[class] >= most*(1-rounding) {
			t.votes[class], lowest = most, class
		}
	}
	return lowest
}
