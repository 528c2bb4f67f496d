package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

const marker = "pipeline: "

type stats struct {
	pipeline string
	figures  map[string]int
}

func (c compiler) parse(printed string) (all []stats, _ error) {
	for _, block := range strings.Split(printed, marker)[1:] {
		name, lines, _ := strings.Cut(block, "\n")
		s := stats{name, c.read(lines)}
		for _, column := range c.columns {
			if _, found := s.figures[column]; !found {
				return nil, fmt.Errorf("the driver printed no %q for %s:\n%s", column, name, lines)
			}
		}
		all = append(all, s)
	}
	return all, nil
}

func (c compiler) report(w io.Writer, all []stats) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "shader [constants]\t"+strings.Join(c.columns, "\t"))
	var spilling []string
	for _, s := range all {
		fmt.Fprint(table, s.pipeline)
		for _, column := range c.columns {
			fmt.Fprint(table, "\t", s.figures[column])
		}
		fmt.Fprintln(table)
		if slices.ContainsFunc(c.spilled, func(figure string) bool { return s.figures[figure] > 0 }) {
			spilling = append(spilling, s.pipeline)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if len(spilling) > 0 {
		return fmt.Errorf("%d of %d pipelines spill to memory on %s:\n%s", len(spilling), len(all), c.chip, strings.Join(spilling, "\n"))
	}
	_, err := fmt.Fprintf(w, "None of %d pipelines spills to memory on %s.\n", len(all), c.chip)
	return err
}
