package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
)

const marker = "pipeline: "

// columns are the figures to print, by the driver's names.
var columns = []string{"VGPRs", "SGPRs", "LDS size", "Subgroups per SIMD", "Instructions", "Spilled VGPRs", "Spilled SGPRs", "Scratch size"}

type stats struct {
	pipeline string
	figures  map[string]int
}

// spills reports whether registers, or arrays that should be in them, went to memory.
func (s stats) spills() bool { return s.figures["Spilled VGPRs"]+s.figures["Scratch size"] > 0 }

func parse(printed string) (all []stats, _ error) {
	for _, block := range strings.Split(printed, marker)[1:] {
		name, lines, _ := strings.Cut(block, "\n")
		s := stats{name, map[string]int{}}
		for line := range strings.Lines(lines) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			if number, err := strconv.Atoi(value); err == nil {
				s.figures[key] = number
			}
		}
		for _, column := range columns {
			if _, found := s.figures[column]; !found {
				return nil, fmt.Errorf("the driver printed no %q for %s:\n%s", column, name, lines)
			}
		}
		all = append(all, s)
	}
	return all, nil
}

func report(w io.Writer, all []stats) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "shader [constants]\t"+strings.Join(columns, "\t"))
	var spilling []string
	for _, s := range all {
		fmt.Fprint(table, s.pipeline)
		for _, column := range columns {
			fmt.Fprint(table, "\t", s.figures[column])
		}
		fmt.Fprintln(table)
		if s.spills() {
			spilling = append(spilling, s.pipeline)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if len(spilling) > 0 {
		return fmt.Errorf("%d of %d pipelines spill to memory:\n%s", len(spilling), len(all), strings.Join(spilling, "\n"))
	}
	_, err := fmt.Fprintf(w, "None of %d pipelines spills to memory.\n", len(all))
	return err
}
