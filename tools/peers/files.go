package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// filePrefix begins the name of each job from file to file.
const filePrefix = "file"

// fileJob times whole processes, each of which reads the same files and writes one.
type fileJob struct {
	name, peer string
	output     string // a file's name
	// prepare writes the inputs to a folder.
	prepare func(folder string) (commands, error)
}

var fileJobs = []fileJob{
	{"file-npy", "C", "categories.npy", npyJob},
	{"file-scene", "rasterio and scikit-learn", "map.tif", sceneJob},
	{"file-jpeg", "JPEG decoding", "classes.png", jpegJob},
}

// commands get the output's path as their last argument.
type commands struct {
	own []string // vkann's arguments, without the device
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
	asked := slices.DeleteFunc(slices.Clone(o.workloads), func(prefix string) bool { return !strings.HasPrefix(prefix, filePrefix) })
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
	path := filepath.Join(own, j.output)
	add := func(t timing, environment []string, command ...string) {
		all = append(all, contender{name: j.name + ", " + t.name, run: func() (_ []timing, err error) {
			t.ms, err = medianMS(func() error {
				_, err := output(environment, slices.Concat(command, []string{path})...)
				return err
			}, func() error { return errors.Join(c.check(path), os.Remove(path)) })
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", j.name, t.name, err)
			}
			return []timing{t}, nil
		}})
	}
	for _, d := range devices {
		add(timing{workload: j.name, name: d.name, own: true}, d.environment, slices.Concat([]string{"./vkann", c.own[0], "--device", d.flag}, c.own[1:])...)
	}
	if !o.peers.selects(j.peer) {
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
		add(timing{workload: j.name, name: j.peer}, nil, command...)
	}
	return all, err
}
