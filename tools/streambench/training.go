//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
)

const features = 16

// way is one way to run a training: what comes before the command, and its own flags.
type way struct{ name, launcher, flags string }

const oneCoreEach = "mpirun.openmpi --allow-run-as-root --bind-to core -n "

var (
	bounds = []way{{"in memory", "", ""}, {"--memory 64M", "", "--memory 64M"}}
	shares = []way{{"one core", "taskset -c 0", ""}, {"1 rank", oneCoreEach + "1", "--mpi"}, {"2 ranks", oneCoreEach + "2", "--mpi"}}
)

func measureTraining(folder string) error {
	written := 0
	for _, job := range []struct {
		rows, epochs int
		flags        string
		ways         []way
	}{
		{8_000_000, 3, "som --grid 40x40 --radius 10:10", bounds},
		{8_000_000, 2, "mlp --hidden 32 --labels LABELS", bounds},
		{500_000, 8, "som --grid 40x40 --radius 10:10", shares},
		{500_000, 12, "kmeans --clusters 256", shares},
		{500_000, 4, "mlp --hidden 256 --labels LABELS --batch full", shares},
		{500_000, 3, "mlp --hidden 256 --labels LABELS --batch 200", shares},
	} {
		if job.rows != written {
			if err := writeRows(folder, job.rows); err != nil {
				return err
			}
		}
		written = job.rows
		fmt.Printf("%s, %d rows\n", job.flags, job.rows)
		if err := compareWays(folder, job.flags, job.epochs, job.ways); err != nil {
			return err
		}
	}
	return nil
}

// compareWays takes an epoch's time from the difference between a run of one and a run of more.
func compareWays(folder, flags string, more int, ways []way) error {
	epochs, wholes, peaks := make([][]float64, len(ways)), make([][]float64, len(ways)), make([]int64, len(ways))
	var first float64
	for range runs {
		for i, w := range ways {
			var seconds [2]float64
			for k, count := range []int{1, 1 + more} {
				words := strings.Fields(fmt.Sprintf("%s ./vkann train %s %s --device cpu --epochs %d -o", w.launcher, flags, w.flags, count))
				if at := slices.Index(words, "LABELS"); at >= 0 {
					words[at] = filepath.Join(folder, "labels.npy")
				}
				cmd, start := exec.Command(words[0], append(words[1:], filepath.Join(folder, "model.bin"), filepath.Join(folder, "rows.npy"))...), time.Now()
				if said, err := cmd.CombinedOutput(); err != nil {
					return fmt.Errorf("%w: %s", err, said)
				}
				seconds[k], peaks[i] = time.Since(start).Seconds(), max(peaks[i], 1024*cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			epochs[i], wholes[i] = append(epochs[i], (seconds[1]-seconds[0])/float64(more)), append(wholes[i], seconds[1])
			score, err := meanScore(filepath.Join(folder, "model.bin"))
			if i == 0 {
				first = score
			}
			if err != nil || !(score > 0.99*first && score < 1.01*first) {
				return errors.Join(err, fmt.Errorf("%s: the mean score is %g, and %s gave %g", w.name, score, ways[0].name, first))
			}
		}
	}
	for i, w := range ways {
		slices.Sort(epochs[i])
		slices.Sort(wholes[i])
		fmt.Printf("  %-14s an epoch %6.3f s; all of a run of %d, %6.2f s; peak memory %4.0f MB\n", w.name, epochs[i][runs/2], 1+more, wholes[i][runs/2], float64(peaks[i])/1e6)
	}
	return nil
}

// meanScore is a model's mean distance or confidence on new rows.
func meanScore(path string) (float64, error) {
	m, err := models.LoadFile(path)
	if err != nil {
		return 0, err
	}
	device, _ := nets.Open("cpu") // always opens
	defer device.Close()
	random, x := rand.New(rand.NewPCG(2, 0)), nets.Matrix{Rows: 5000, Cols: features}
	for range x.Rows * x.Cols {
		x.Values = append(x.Values, random.Float32())
	}
	p, err := m.Predict(context.Background(), device, x)
	sum := 0.0
	for _, score := range p.Scores {
		sum += float64(score)
	}
	return sum / float64(x.Rows), err
}

// writeRows writes uniform features, and labels that say which of the first two is larger.
func writeRows(folder string, rows int) error {
	header := func(element, shape string) []byte {
		return fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d,%s), }", element, rows, shape))
	}
	file, err := os.Create(filepath.Join(folder, "rows.npy"))
	if err != nil {
		return err
	}
	w, random, row, labels := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 0)), make([]float32, features), header("|u1", "")
	_, err = w.Write(header("<f4", fmt.Sprint(" ", features)))
	for i := 0; i < rows && err == nil; i++ {
		for j := range row {
			row[j] = random.Float32()
		}
		labels, err = append(labels, map[bool]byte{true: 1}[row[0] > row[1]]), binary.Write(w, binary.LittleEndian, row)
	}
	return errors.Join(err, w.Flush(), file.Sync(), file.Close(), os.WriteFile(filepath.Join(folder, "labels.npy"), labels, 0o644))
}
