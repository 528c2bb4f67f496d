package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/blobs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/models"
)

// These jobs take blobs from .npy files. vkann's time is that of whole processes, and its peers' is with their data in memory.

// checkedQueries is the number of queries that the reference answers, to check each timed run.
const checkedQueries = 20

// inFolder splits a command line into arguments, and puts a job's folder in place of each @.
func inFolder(own, line string) []string {
	return strings.Fields(strings.ReplaceAll(line, "@", own+string(filepath.Separator)))
}

func runVkann(own, line string) error { return run(inFolder(own, "./vkann "+line)...) }

// writeBlobs writes rows.npy, with its classes in labels.npy, and queries.npy, with its first rows in sample.npy.
// Without queries of their own, the rows are the queries.
func writeBlobs(own string, rows, queries, features int) error {
	values, classes := blobs.Draw(rows+queries, features)
	x, labels := values[rows*features:], make([]float32, rows)
	if queries == 0 {
		x = values
	}
	for i := range labels {
		labels[i] = float32(classes[i])
	}
	in := func(name string) string { return filepath.Join(own, name) }
	return errors.Join(writeNPY(in("rows.npy"), values[:rows*features], features), writeNPY(in("labels.npy"), labels, 1),
		writeNPY(in("queries.npy"), x, features), writeNPY(in("sample.npy"), x[:checkedQueries*features], features))
}

func readMatrix(path string) (nets.Matrix, error) {
	data, _, err := dataset.Load(context.Background(), []string{path}, dataset.Options{Allow: dataset.Allowable()})
	return data.Matrix, err
}

// answering is a job that answers queries.npy with model.bin. Its output must begin as the reference's for the sample does.
func answering(own, command, extension string, queries int) (commands, error) {
	if err := runVkann(own, command+" --model @model.bin --device ref @sample.npy -o @sample-answers"+extension); err != nil {
		return commands{}, err
	}
	want, err := readMatrix(filepath.Join(own, "sample-answers"+extension))
	return commands{own: inFolder(own, command+" --model @model.bin @queries.npy -o"), check: func(path string) error {
		got, err := readMatrix(path)
		if err == nil && (got.Rows*checkedQueries != want.Rows*queries || !slices.EqualFunc(got.Values[:len(want.Values)], want.Values, nearlyEqual)) {
			err = fmt.Errorf("%s does not have the reference's answers", path)
		}
		return err
	}}, err
}

func nearlyEqual(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }

// trainingAndAnswering is answering with the model's training on the clock too.
func trainingAndAnswering(own, train, command string, queries int) (commands, error) {
	train += " --scale none @rows.npy -o @model.bin"
	if err := runVkann(own, train+" --device cpu"); err != nil {
		return commands{}, err
	}
	c, err := answering(own, command, ".csv", queries)
	c.train = inFolder(own, train)
	return c, err
}

// searchJob lists each query's nearest rows. Without queries, it makes the rows' own graph.
type searchJob struct{ queries, rows, features, k int }

func (j searchJob) prepare(own string) (commands, error) {
	if err := writeBlobs(own, j.rows, j.queries, j.features); err != nil {
		return commands{}, err
	}
	return trainingAndAnswering(own, "train knn --k "+strconv.Itoa(j.k), "neighbors", cmp.Or(j.queries, j.rows))
}

func densityJob(own string) (commands, error) {
	const queries = 20_000
	if err := writeBlobs(own, 500_000, queries, 2); err != nil {
		return commands{}, err
	}
	return trainingAndAnswering(own, "train parzen --sigma 0.002", "classify --density", queries)
}

// inferenceJob classifies with a net of 64-256-256-10, which its peer gets as ONNX.
func inferenceJob(own string) (commands, error) {
	const queries = 1_000_000
	if err := errors.Join(writeBlobs(own, 20_000, queries, 64),
		runVkann(own, "train mlp --device cpu --hidden 256,256 --epochs 2 --scale none --labels @labels.npy @rows.npy -o @model.bin"),
		runVkann(own, "export --model @model.bin -o @model.onnx")); err != nil {
		return commands{}, err
	}
	return answering(own, "classify", ".npy", queries)
}

// adamJob trains a net of 784-256-10. By the reference, the net must then classify rows that it has not seen.
func adamJob(own string) (commands, error) {
	const rows, features = 60_000, 784
	_, classes := blobs.Draw(rows+checkedQueries, features)
	return commands{
		own: inFolder(own, "train mlp --hidden 256 --epochs 5 --scale none --labels @labels.npy @rows.npy -o"),
		check: func(path string) error {
			if err := runVkann(own, "classify --device ref --model "+path+" @sample.npy -o @sample-answers.npy"); err != nil {
				return err
			}
			return checkCategories(filepath.Join(own, "sample-answers.npy"), classes[rows:])
		},
	}, writeBlobs(own, rows, checkedQueries, features)
}

// kmeansJob starts from the first rows.
type kmeansJob struct{ rows, features, clusters, steps int }

// prepare checks that a run moves every centre. It leaves the centres in centres.npy, and each peer requires the same inertia of
// its own.
func (j kmeansJob) prepare(own string) (commands, error) {
	values, _ := blobs.Draw(j.rows, j.features)
	start := nets.Matrix{Rows: j.clusters, Cols: j.features, Values: slices.Clone(values[:j.clusters*j.features])}
	return commands{
		own: inFolder(own, fmt.Sprintf("train kmeans --clusters %d --epochs %d --init @start.npy --scale none @rows.npy -o", j.clusters, j.steps)),
		check: func(path string) error {
			model, err := models.LoadFile(path)
			if err != nil {
				return err
			}
			centres := model.(*kmeans.Model).Weights()
			if centres.Rows != start.Rows || slices.Equal(centres.Values, start.Values) {
				return fmt.Errorf("%s does not have %d trained centres", path, start.Rows)
			}
			return writeNPY(filepath.Join(own, "centres.npy"), centres.Values, j.features)
		},
	}, errors.Join(writeNPY(filepath.Join(own, "rows.npy"), values, j.features), writeNPY(filepath.Join(own, "start.npy"), start.Values, j.features))
}
