package nets

// Prediction is a model's answers, with an entry for each row. A field that the model does not give is nil.
type Prediction struct {
	// Winners holds Fuzzy ART's category, a map's unit, k-means' cluster, a classifier's class, or the nearest row of k-NN without
	// labels. It is −1 where no category resonates, and 0 for a model that gives only densities. Of the regressions, only a map has winners.
	Winners []int32
	// Scores holds the winner's match (Fuzzy ART and ARTMAP), its distance in scaled space (maps, k-means and k-NN without labels)
	// or its probability (the other classifiers). For a model that gives only densities it is the log density.
	Scores []float32
	// Classes holds an index into the model's classes, or −1 for none. Of equally likely classes the lowest wins.
	Classes []int32
	// Probabilities has a column for each class, and each row sums to 1. It is empty for a net whose winner takes all.
	Probabilities Matrix
	// Values holds a regression's predictions as Values[target][row], in the order of [Schema.Targets] and in each target's own units.
	Values [][]float64
	// Clusters holds the group that a row falls in: k-means' cluster, the cluster of a map's unit if the map
	// has clusters, or the category of Fuzzy ART and ARTMAP, which is −1 where none resonates.
	Clusters []int32

	// LogDensities holds the natural logarithm of Parzen's density, in scaled space.
	LogDensities []float64
	// LeaveOneOutLogDensities is LogDensities, but for a row that equals a stored row it lacks that one window. A Parzen model gives
	// it with a contamination, or on request.
	LeaveOneOutLogDensities []float64
	// Anomalies marks the rows whose leave-one-out density is below the threshold of a Parzen model with a contamination.
	Anomalies []bool
	// TopographicErrors marks the rows whose best two units on a map are not adjacent.
	TopographicErrors []bool
	// Neighbors holds k of a k-NN model's rows for each row, nearest first. NeighborDistances says how far they are by its metric, in scaled space.
	Neighbors         []int32
	NeighborDistances []float32
	// Clamped counts the values that lay outside the scaling range of Fuzzy ART or ARTMAP.
	Clamped int
}

// Learned has an entry for each row that a net's Learner was given. With an error, such as a cancelled context, it has one
// for each row that was learned before that.
type Learned struct {
	// Prediction holds the answers of the model as it stood just before each row, with a score of 0 and values of NaN where it had none.
	// Its Winners are the category that learned the row (−1 if none did), a map's unit, or k-NN's nearest row (−1 for the first row).
	// It has no Classes or Probabilities, because a new class would shift their indices.
	Prediction
	// Labels names the class that each row was given. It is empty where there was none.
	Labels []string
	// New marks a row that made a category, or else was the first of its unit or class.
	New []bool
}
