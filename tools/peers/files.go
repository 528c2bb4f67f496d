package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// filePrefix begins the name of each job from file to file.
const filePrefix = "file"

func isFileJob(name string) bool { return strings.HasPrefix(name, filePrefix) }

// fileJob times whole processes, each of which reads the same files and writes one.
type fileJob struct {
	name   string
	peer   string // empty if its peers are in the table of peers: they read its inputs and vkann's last output beforehand
	output string // a file's name
	// prepare writes the inputs to a folder.
	prepare func(folder string) (commands, error)
}

var fileJobs = []fileJob{
	{"file-npy", "C", "categories.npy", npyJob},
	{"file-scene", "rasterio and scikit-learn", "map.tif", sceneJob},
	{"file-jpeg", "JPEG decoding", "classes.png", jpegJob},
	{"file-knn-3", "", "neighbors.csv", searchJob{queries: 1_000_000, rows: 1_000_000, features: 3, k: 10}.prepare},
	{"file-graph", "", "neighbors.csv", searchJob{rows: 100_000, features: 50, k: 15}.prepare},
	{"file-knn-784", "", "neighbors.csv", searchJob{queries: 5000, rows: 30_000, features: 784, k: 10}.prepare},
	{"file-density", "", "densities.csv", densityJob},
	{"file-kmeans-8", "", "model.bin", kmeansJob{rows: 4_000_000, features: 8, clusters: 10, steps: 20}.prepare},
	{"file-kmeans-32", "", "model.bin", kmeansJob{rows: 1_000_000, features: 32, clusters: 256, steps: 20}.prepare},
	{"file-kmeans-384", "", "model.bin", kmeansJob{rows: 100_000, features: 384, clusters: 1024, steps: 10}.prepare},
	{"file-mlp-train", "", "model.bin", adamJob},
	{"file-mlp-classify", "", "classes.npy", inferenceJob},
	{"file-cells-100", "", "abundances.csv", cellsJob{files: 100}.prepare},
	{"file-cells-4", "R kohonen", "abundances.csv", cellsJob{files: 4}.prepare},
}

// commands get the output's path as their last argument.
type commands struct {
	// own is vkann's arguments, without the device. If train is set, vkann first runs with those, on the same clock.
	train, own []string
	// showsMemory has the table give vkann's peak memory too.
	showsMemory bool
	// peer installs the peer and returns its command. It may return errMissing.
	peer func() ([]string, error)
	// step, in place of peer, is a part of the job that is timed alone, in this process.
	step func() error
	// check judges an output.
	check func(path string) error
}

// prepareFileJobs returns vkann on cpu and each GPU, and the peer, for each chosen job.
func (o options) prepareFileJobs(devices []device) (all []contender, _ error) {
	var names []string
	for _, j := range fileJobs {
		names = append(names, j.name)
	}
	asked := slices.DeleteFunc(slices.Clone(o.workloads), func(prefix string) bool { return !isFileJob(prefix) })
	if err := asked.check("whole command", names); err != nil {
		return nil, err
	}
	devices = slices.DeleteFunc(slices.Clone(devices), func(d device) bool { return d.software && len(asked) == 0 })
	for _, j := range fileJobs {
		if len(devices) == 0 || !o.workloads.selects(j.name) {
			continue
		}
		contenders, err := j.contenders(o, devices)
		if errors.Is(err, errMissing) {
			log.Printf("Leaving out %s of %s: %v", j.peer, j.name, err)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", j.name, err)
		}
		all = append(all, contenders...)
	}
	return all, nil
}

func (j fileJob) contenders(o options, devices []device) (all []contender, _ error) {
	own := filepath.Join(folder, j.name)
	if err := errors.Join(os.RemoveAll(own), os.MkdirAll(own, 0o755)); err != nil {
		return nil, err
	}
	c, err := j.prepare(own)
	if err != nil {
		return nil, err
	}
	path, peaks := filepath.Join(own, j.output), filepath.Join(own, "peaks.txt")
	vkann := []string{"./vkann"}
	if c.showsMemory { // Linux would count this program's own memory in that of its child
		vkann = []string{"time", "--append", "--output", peaks, "--format", "%M", "./vkann"}
	}
	add := func(t timing, environment []string, steps ...[]string) {
		work := func() (err error) {
			for i := 0; i < len(steps) && err == nil; i++ {
				_, err = output(environment, steps[i]...)
			}
			return err
		}
		all = append(all, contender{name: j.name + ", " + t.name, run: func() (_ []timing, err error) {
			t.ms, err = medianMS(work, func() error { return errors.Join(c.check(path), os.Rename(path, filepath.Join(own, "last-"+j.output))) })
			if err == nil && t.own && c.showsMemory {
				t.peakMB, err = takePeakMB(peaks)
			}
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", j.name, t.name, err)
			}
			return []timing{t}, nil
		}})
	}
	for _, d := range devices {
		var steps [][]string
		if c.train != nil {
			steps = append(steps, slices.Concat(vkann, c.train, []string{"--device", d.flag}))
		}
		add(timing{workload: j.name, name: d.name, own: true}, d.environment, append(steps, slices.Concat(vkann, c.own, []string{path, "--device", d.flag}))...)
	}
	if j.peer == "" || !o.peers.selects(j.peer) {
		return all, nil
	}
	if c.step != nil {
		return append(all, contender{name: j.name + ", " + j.peer, run: func() ([]timing, error) {
			ms, err := medianMS(c.step, func() error { return nil })
			return []timing{{workload: j.name, name: j.peer, ms: ms}}, err
		}}), nil
	}
	command, err := c.peer()
	if err == nil {
		add(timing{workload: j.name, name: j.peer}, nil, append(command, path))
	}
	return all, err
}

// takePeakMB gives the greatest of the sizes in KiB that GNU time has written to a file, and removes that.
func takePeakMB(path string) (peak float64, _ error) {
	text, err := os.ReadFile(path)
	for field := range strings.FieldsSeq(string(text)) {
		size, parseErr := strconv.ParseFloat(field, 64)
		peak, err = max(peak, size*1024/1e6), errors.Join(err, parseErr)
	}
	return peak, errors.Join(err, os.Remove(path))
}
