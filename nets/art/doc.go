// Package art implements Fuzzy ART, which clusters, and its supervised form ARTMAP.
//
// A row a, scaled to [0, 1], is complement coded as I = (a, 1 − a). Among the
// categories with |I∧w| ≥ ρ|I|, the winner has the highest |I∧w|/(α + |w|), and
// the oldest wins a tie. It learns w ← β(I∧w) + (1 − β)w. With no winner, w = I is
// appended. In ARTMAP, after a winner with the wrong label only a strictly higher
// match may resonate.
//
// Every device gives the same model, bit for bit.
package art
