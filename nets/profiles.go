package nets

// Profiles describes clusters by the rows that lie in them, in the data's own units.
type Profiles struct {
	// Rows counts each cluster's rows.
	Rows []int
	// Means has the plain mean of each feature, as Means[cluster][feature], and Overall has that of all the rows.
	// Both pass over gaps and filled values, and are NaN where that leaves none. The mean of a category's feature is its share.
	Means   [][]float64
	Overall []float64
}
