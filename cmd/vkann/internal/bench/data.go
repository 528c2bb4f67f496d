package bench

import (
	"bytes"
	"context"
	_ "embed"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/vkann/vkann/internal/base/blobs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// Letter Recognition, by David J. Slate, from the UCI repository by way of R's mlbench.
//
//go:embed letter.csv.gz
var letterFile []byte

// labelledLetter returns the usual two parts of the Letter data: 16,000 and 4,000 rows of 16 features, scaled by 1/16.
func labelledLetter(ctx context.Context) (training, test nets.Data, _ error) {
	data, _, err := dataset.Load(ctx, []string{"-"}, dataset.Options{Stdin: bytes.NewReader(letterFile), Label: "lettr"})
	if err != nil {
		return data, data, err
	}
	for i := range data.Values {
		data.Values[i] /= 16
	}
	data.Scale = nets.Scale{Method: nets.None}
	return data.Slice(0, 16_000), data.Slice(16_000, 20_000), nil
}

// letter returns the training part without its labels.
func letter(ctx context.Context) (nets.Data, error) {
	data, _, err := labelledLetter(ctx)
	return unlabelled(data), err
}

// cycled repeats the data up to the given number of rows.
func cycled(data nets.Data, rows int) nets.Data {
	list := make([]int, rows)
	for i := range list {
		list[i] = i % data.Rows
	}
	return data.Subset(list)
}

func uniform(rows, cols int) nets.Matrix {
	random, m := rand.New(rand.NewPCG(1, 1)), nets.Matrix{Rows: rows, Cols: cols, Values: make([]float32, rows*cols)}
	for i := range m.Values {
		m.Values[i] = random.Float32()
	}
	return m
}

// fashionPrefix is where Debian's dataset-fashion-mnist puts its training set.
const fashionPrefix = "/usr/share/datasets/fashion-mnist/train-"

func picturesName() string {
	if _, err := os.Stat(fashionPrefix + "images-idx3-ubyte.gz"); err != nil {
		return "random pixels"
	}
	return "Fashion-MNIST"
}

// pictures returns 22×22 pixels from 0 to 1, in 10 classes: the middles of Fashion-MNIST's if it is installed.
func pictures(ctx context.Context, rows int) (nets.Data, error) {
	const side, margin = 22, 3
	data := nets.Data{Matrix: uniform(min(rows, 60_000), side*side), Scale: nets.Scale{Method: nets.None}}
	if picturesName() != "Fashion-MNIST" {
		for i := range data.Rows {
			data.Labels = append(data.Labels, strconv.Itoa(i%10))
		}
		return cycled(data, rows), nil
	}
	whole, _, err := dataset.Load(ctx, []string{fashionPrefix + "images-idx3-ubyte.gz"}, dataset.Options{LabelFile: fashionPrefix + "labels-idx1-ubyte.gz"})
	if err != nil {
		return data, err
	}
	for i := range data.Values {
		data.Values[i] = whole.Row(i / data.Cols)[(i%data.Cols/side+margin)*(side+2*margin)+i%side+margin] / 255
	}
	data.Labels = whole.Labels[:data.Rows]
	return cycled(data, rows), nil
}

// clusters is the Fuzzy ART paper's test: shuffled normal clusters of 1,000 rows each.
type clusters struct{ Rows, Features int }

// usualClusters is the last row of the paper's Table 1.
var usualClusters = clusters{100_000, 16}

func (c clusters) data() nets.Data { return c.among(max(1, c.Rows/1000)) }

// among draws the rows from count clusters, in [0, 1]. A cluster about fills one category at ρ = 0.9.
func (c clusters) among(count int) nets.Data {
	const deviation = 0.012
	random := rand.New(rand.NewPCG(uint64(c.Rows), uint64(c.Features)))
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

func labelledBlobs(rows, features int) nets.Data {
	values, classes := blobs.Draw(rows, features)
	data := nets.Data{Matrix: nets.Matrix{Rows: rows, Cols: features, Values: values}, Scale: nets.Scale{Method: nets.None}}
	for _, class := range classes {
		data.Labels = append(data.Labels, strconv.Itoa(int(class)))
	}
	return data
}

func unlabelled(data nets.Data) nets.Data {
	data.Labels = nil
	return data
}
