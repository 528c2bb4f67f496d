// Package blobs draws the rows that the benchmarks use at users' sizes.
package blobs

import "math/rand/v2"

// Spread is each cluster's standard deviation. The clusters overlap, and with up to 3 features they need less of it to stay apart.
func Spread(features int) float32 {
	if features <= 3 {
		return 0.05
	}
	return 0.3
}

// Draw takes rows from 100 normal clusters with centres from 0.1 to 0.9. A row's class is the last digit of its cluster's number.
func Draw(rows, features int) (values []float32, classes []int32) {
	const clusters = 100
	random, centres := rand.New(rand.NewPCG(1, 1)), make([]float32, clusters*features)
	for i := range centres {
		centres[i] = 0.1 + 0.8*random.Float32()
	}
	random, values = rand.New(rand.NewPCG(2, 2)), make([]float32, 0, rows*features)
	for range rows {
		cluster := random.IntN(clusters)
		for _, v := range centres[cluster*features:][:features] {
			values = append(values, v+Spread(features)*float32(random.NormFloat64()))
		}
		classes = append(classes, int32(cluster%10))
	}
	return values, classes
}
