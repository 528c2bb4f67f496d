package model

import (
	"cmp"
	"maps"
	"slices"
)

// Votes counts, for each unit of an unsupervised net, the rows of each class that it won.
type Votes map[Vote]int64

// Vote is a unit and a class.
type Vote struct{ Unit, Class int32 }

// Renumbered returns a copy in which class c is moved[c].
func (v Votes) Renumbered(moved []int32) Votes {
	renumbered := make(Votes, len(v))
	for vote, count := range v {
		renumbered[Vote{vote.Unit, moved[vote.Class]}] = count
	}
	return renumbered
}

// Winners gives each unit's commonest class, the lowest on a tie, or −1.
func (v Votes) Winners(units int) []int32 {
	winners, most := slices.Repeat([]int32{-1}, units), make([]int64, units)
	for vote, count := range v {
		if count > most[vote.Unit] || count == most[vote.Unit] && vote.Class < winners[vote.Unit] {
			winners[vote.Unit], most[vote.Unit] = vote.Class, count
		}
	}
	return winners
}

// Add counts one more vote, and returns the unit's commonest class, given the one that it had.
func (v Votes) Add(vote Vote, winner int32) int32 {
	v[vote]++
	if lead := v[vote] - v[Vote{vote.Unit, winner}]; lead > 0 || lead == 0 && vote.Class < winner {
		return vote.Class
	}
	return winner
}

// PutVotes stores votes as sorted triples of unit, class and count.
func (f *File) PutVotes(v Votes) {
	var triples []int64
	for _, vote := range slices.SortedFunc(maps.Keys(v), func(a, b Vote) int {
		return cmp.Or(cmp.Compare(a.Unit, b.Unit), cmp.Compare(a.Class, b.Class))
	}) {
		triples = append(triples, int64(vote.Unit), int64(vote.Class), v[vote])
	}
	Put(f, "votes", triples)
}

// Votes reads the votes of a net, and checks them against its number of units.
func (f *File) Votes(units int) (Votes, error) {
	triples, err := Get[int64](f, "votes", -1)
	if err != nil {
		return nil, err
	}
	votes := Votes{}
	for t := range slices.Chunk(triples, 3) {
		if len(t) < 3 || t[0] < 0 || t[0] >= int64(units) || t[1] < 0 || t[1] >= int64(len(f.Classes)) || t[2] < 1 {
			return nil, Damaged("vote %v is out of range", t)
		}
		votes[Vote{int32(t[0]), int32(t[1])}] = t[2]
	}
	return votes, nil
}
