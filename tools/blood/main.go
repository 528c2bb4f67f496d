// Command blood writes the made-up FCS files of docs/cytometry.md to a folder, and prints the cells of each population in them.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/vkann/vkann/tools/internal/blood"
)

func main() {
	log.SetFlags(0)
	var s blood.Study
	flag.IntVar(&s.Files, "files", 8, "the number of samples")
	flag.IntVar(&s.Cells, "cells", 50_000, "the cells of each")
	flag.IntVar(&s.Stains, "stains", 12, "the fluorescence channels, from 12")
	flag.Parse()
	if flag.NArg() != 1 || s.Files < 1 || s.Cells < 1 || s.Stains < 12 {
		log.Fatal("usage: blood [-files N] [-cells N] [-stains N] FOLDER")
	}
	truth, err := s.Write(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	counts := make([]int, len(blood.Populations))
	for _, cells := range truth {
		for _, population := range cells {
			counts[population]++
		}
	}
	for i, p := range blood.Populations {
		fmt.Printf("%9d %s\n", counts[i], p.Name)
	}
}
