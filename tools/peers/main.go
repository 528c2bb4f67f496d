// Command peers times ./vkann on each device beside other programs, on the same data and cores, in
// one run, and prints the table of docs/performance.md. Run it from the repository's root, as `make bench` does.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
)

// timing is one contender's time on one workload.
type timing struct {
	workload, name string
	ms             float64
	computeMS      float64 // vkann's only
	own            bool    // it is vkann's
}

type contender struct {
	run  func() ([]timing, error)
	once bool // it is slow, and no target depends on it
}

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 3, "contenders take turns so many times, so that a busy spell falls on all of them")
	flag.Parse()
	contenders, err := preparePeers()
	if err != nil {
		log.Fatal(err)
	}
	contenders = append(contenders, devices()...)
	var all []timing
	for round := range *rounds {
		log.Printf("Round %d of %d.", round+1, *rounds)
		for _, c := range contenders {
			if c.once && round > 0 {
				continue
			}
			timings, err := c.run()
			all = append(all, timings...)
			if err != nil {
				log.Fatal(err)
			}
		}
	}
	printTables(os.Stdout, all)
}

func output(environment []string, command ...string) ([]byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	var complaints bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), &complaints
	printed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &complaints)
	}
	return printed, nil
}
