// Command peers times ./vkann on each device beside other programs, on the same data and cores, in
// one run, and prints the tables of docs/performance.md. Run it from the repository's root, as `make bench` does.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// folder holds the peers' inputs and programs.
const folder = "build/peers"

// timing is one contender's time on one workload.
type timing struct {
	workload, name string
	ms             float64
	computeMS      float64 // vkann's only, and 0 for a whole command
	own            bool    // it is vkann's
	peakMB         float64 // 0 unless it was measured
}

type contender struct {
	name string
	run  func() ([]timing, error)
	once bool // it is slow, and no target depends on it
}

// prefixes selects the names that begin with one of them, in any letter case. Without any, it selects all.
type prefixes []string

func (p *prefixes) String() string { return strings.Join(*p, ",") }

func (p *prefixes) Set(list string) error {
	*p = append(*p, strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' })...)
	return nil
}

func (p *prefixes) selects(name string) bool {
	return len(*p) == 0 || slices.ContainsFunc(*p, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(name), prefix) })
}

// check reports a prefix that selects none of the names.
func (p *prefixes) check(what string, names []string) error {
	for _, prefix := range *p {
		if !slices.ContainsFunc(names, (&prefixes{prefix}).selects) {
			return fmt.Errorf("no %s begins with %q; there are %s", what, prefix, strings.Join(names, ", "))
		}
	}
	return nil
}

type options struct {
	workloads, peers, devices prefixes
	rounds                    int
}

func main() {
	log.SetFlags(0)
	var o options
	flag.IntVar(&o.rounds, "rounds", 3, "how many turns each contender takes, so that a busy spell falls on all of them")
	flag.Var(&o.workloads, "workloads", "only those that begin with one in this `list`, such as knn,file-jpeg")
	flag.Var(&o.peers, "peers", "only these, likewise: a `list` such as faiss,numpy")
	flag.Var(&o.devices, "devices", "only these, likewise: a `list` of cpu, vulkan:N and mesa-26.2")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("%s is not a flag. -workloads selects workloads.", flag.Arg(0))
	}
	all, err := o.measure()
	printTables(os.Stdout, all) // what was timed before an error still stands
	if err != nil {
		log.Fatal(err)
	}
}

func (o options) measure() (all []timing, _ error) {
	if err := o.peers.check("peer", peerNames()); err != nil {
		return nil, err
	}
	devices, err := findDevices(o.devices)
	if err != nil {
		return nil, err
	}
	var failures error // one contender's failure does not hold up the others
	take := func(contenders []contender, round int) {
		for _, c := range contenders {
			if c.once && round > 1 {
				continue
			}
			start := time.Now()
			timings, err := c.run()
			all, failures = append(all, timings...), errors.Join(failures, err)
			log.Printf("Round %d of %d: %s %s %.0f s.", round, o.rounds, c.name, map[bool]string{true: "took", false: "FAILED after"}[err == nil], time.Since(start).Seconds())
		}
	}
	// vkann's first round says which workloads there are.
	commands, err := o.prepareFileJobs(devices)
	if err != nil {
		return nil, err
	}
	contenders := append(o.benchOn(devices), commands...)
	take(contenders, 1)
	peers, err := o.preparePeers(all, devices)
	if err != nil {
		return all, errors.Join(failures, err)
	}
	take(peers, 1)
	for round := 2; round <= o.rounds; round++ {
		take(slices.Concat(contenders, peers), round)
	}
	return all, failures
}

func output(environment []string, command ...string) ([]byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	var complaints bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), &complaints
	printed, err := cmd.Output()
	if err != nil {
		return printed, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &complaints)
	}
	return printed, nil
}

func run(command ...string) error {
	_, err := output(nil, command...)
	return err
}

// medianMS times work for about two seconds, and checks each run's result. A first run that is
// not the only one is left out, since it fills the caches.
func medianMS(work, check func() error) (float64, error) {
	var all []float64
	for spent := time.Duration(0); spent < 2*time.Second && len(all) < 52 || len(all) < 3 && spent < 4*time.Second; {
		start := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		elapsed := time.Since(start)
		all, spent = append(all, 1000*elapsed.Seconds()), spent+elapsed
		if err := check(); err != nil {
			return 0, err
		}
	}
	all = slices.Sorted(slices.Values(all[min(1, len(all)-1):]))
	return all[len(all)/2], nil
}
