//go:build linux

// Command streambench measures how ./vkann reads large input: the speed of parsing
// CSV, and the time and peak memory of classify as the rows grow tenfold. With -training, it
// measures an epoch under --memory and --mpi instead.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/vkann/vkann/nets/dataset"
)

const runs = 3

func main() {
	training, work := flag.Bool("training", false, "measure training"), measure
	if flag.Parse(); *training {
		work = measureTraining
	}
	folder, err := os.MkdirTemp("", "vkann-streambench")
	if err == nil {
		err = errors.Join(work(folder), os.RemoveAll(folder))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func measure(folder string) error {
	table, model := filepath.Join(folder, "rows.csv"), filepath.Join(folder, "model.bin")
	body, err := clustersAsCSV(folder)
	if err != nil {
		return err
	}
	if err := os.WriteFile(table, body, 0o644); err != nil {
		return err
	}
	if err := exec.Command("./vkann", "train", "fuzzyart", "--device", "cpu", "--scale", "none", "-o", model, table).Run(); err != nil {
		return err
	}
	for _, rows := range []int{1_000_000, 10_000_000} {
		copies := rows / bytes.Count(body, []byte("\n"))
		if err := writeCopies(table, body, copies); err != nil {
			return err
		}
		reading, err := median(func() error { return read(table, rows) })
		if err != nil {
			return err
		}
		megabytes := float64(copies*len(body)) / 1e6
		fmt.Printf("%8d rows, %4.0f MB of CSV: reading alone %5.2f s, %.0f MB/s\n", rows, megabytes, reading, megabytes/reading)
		var peak int64
		classifying, err := median(func() error { return classify(model, table, rows, &peak) })
		if err != nil {
			return err
		}
		fmt.Printf("%8d rows: classify on cpu %5.2f s, peak memory %.0f MB\n", rows, classifying, float64(peak)/1e6)
	}
	return nil
}

// clustersAsCSV gives the data of the usual Fuzzy ART workloads.
func clustersAsCSV(folder string) (text []byte, _ error) {
	if err := exec.Command("./vkann", "bench", "--device", "cpu", "--save-arrays", folder, "fuzzyart-classify").Run(); err != nil {
		return nil, err
	}
	raw, err := os.ReadFile(filepath.Join(folder, "clusters.f32"))
	for i := range len(raw) / 4 {
		v := math.Float32frombits(binary.NativeEndian.Uint32(raw[4*i:]))
		text = append(strconv.AppendFloat(text, float64(v), 'f', 4, 32), ',')
		if (i+1)%features == 0 {
			text[len(text)-1] = '\n'
		}
	}
	return text, err
}

func writeCopies(path string, body []byte, copies int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for i := 0; i < copies && err == nil; i++ {
		_, err = file.Write(body)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

func median(work func() error) (float64, error) {
	var seconds []float64
	for range runs {
		start := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		seconds = append(seconds, time.Since(start).Seconds())
	}
	slices.Sort(seconds)
	return seconds[runs/2], nil
}

func read(path string, rows int) error {
	reader, err := dataset.Open([]string{path}, dataset.Options{})
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		batch, err := reader.Next(context.Background())
		rows -= batch.Rows
		if errors.Is(err, io.EOF) && rows == 0 {
			return nil
		}
		if err != nil {
			return fmt.Errorf("with %d rows to go: %w", rows, err)
		}
	}
}

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte{'\n'}))
	return len(text), nil
}

// classify raises peak to the run's largest resident size, in bytes. Linux counts this
// program's own size at the fork in it, so the figure is an upper bound.
func classify(model, table string, rows int, peak *int64) error {
	var lines lineCounter
	cmd := exec.Command("./vkann", "classify", "--device", "cpu", "--model", model, table)
	cmd.Stdout = &lines
	if err := cmd.Run(); err != nil {
		return err
	}
	if int(lines) != rows+1 {
		return fmt.Errorf("classify printed %d lines for %d rows", lines, rows)
	}
	*peak = max(*peak, 1024*cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	return nil
}
