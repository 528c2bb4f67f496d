package kernel

import "context"

// MLPRounds is training in rounds. Each is a Learn and then, if rows are held out, a Measure of those and a Keep.
//
// A net is kept if it is running and its validation loss is its lowest so far. It then has Patience rounds left, and
// otherwise one fewer than it had. It stops running when none is left, or when a loss is not below MaxLoss. It still learns.
type MLPRounds struct {
	Count, Epochs int // the rounds, and the epochs in each
	// Order is called for each round in turn. It gives what Learn takes: nil for all rounds, or for none.
	Order     func(round int) []int32
	HeldOut   int           // the examples after the Rows
	Standings []MLPStanding // of each net, before the first round
	Patience  int
	MaxLoss   float64
}

// MLPStanding is one net's lowest validation loss, and the rounds that it has left.
type MLPStanding struct {
	Best       float64
	RoundsLeft int
}

// MLPLosses are one round's, for each net. With no rows held out, those of validation are 0.
type MLPLosses struct{ Training, Validation []float64 }

// MLPRoundTrainer is a trainer on a device that is slow to wait for. LearnRounds
// gives the bits that the separate calls would, and waits only at its end.
type MLPRoundTrainer interface {
	MLPTrainer
	LearnRounds(ctx context.Context, rounds MLPRounds) ([]MLPLosses, error)
}
