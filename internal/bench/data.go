package bench

import (
	"bytes"
	"context"
	_ "embed"
	"math/rand/v2"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// Letter Recognition, by David J. Slate, from the UCI repository by way of R's mlbench.
//
//go:embed letter.csv.gz
var letterFile []byte

// letter returns the usual training part of the Letter data: 16,000 rows of 16 features from 0 to 15.
func letter(ctx context.Context) (nets.Data, error) {
	data, _, err := dataset.Load(ctx, []string{"-"}, dataset.Options{Stdin: bytes.NewReader(letterFile), Ignore: []string{"lettr"}})
	if err != nil {
		return data, err
	}
	data.Scale = nets.Scale{Method: nets.Range, High: 16}
	return head(data, 16_000), nil
}

func head(data nets.Data, rows int) nets.Data {
	data.Rows, data.Values = rows, data.Values[:rows*data.Cols]
	return data
}

// Clusters is the Fuzzy ART paper's test: shuffled normal clusters of 1,000 rows each.
type Clusters struct{ Rows, Features int }

// LargestClusters is the last row of the paper's Table 1.
var LargestClusters = Clusters{100_000, 16}

// Data draws the rows, in [0, 1]. A cluster about fills one category at ρ = 0.9.
func (c Clusters) Data() nets.Data {
	const deviation = 0.012
	random := rand.New(rand.NewPCG(uint64(c.Rows), uint64(c.Features)))
	count := max(1, c.Rows/1000)
	means := make([]float64, count*c.Features)
	for i := range means {
		means[i] = 0.05 + 0.9*random.Float64()
	}
	x := nets.Matrix{Rows: c.Rows, Cols: c.Features}
	for _, row := range random.Perm(c.Rows) {
		for _, mean := range means[row%count*c.Features:][:c.Features] {
			x.Values = append(x.Values, float32(max(0, min(1, mean+deviation*random.NormFloat64()))))
		}
	}
	return nets.Data{Matrix: x, Scale: nets.Scale{Method: nets.None}}
}
