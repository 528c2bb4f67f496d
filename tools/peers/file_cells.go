package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/vkann/vkann/tools/internal/blood"
)

// cellsJob goes from a folder of FCS files, each with its own spillover, to each file's cells in each cluster of a 10×10 map.
type cellsJob struct{ files int }

func (j cellsJob) prepare(own string) (commands, error) {
	study := blood.Study{Files: j.files, Cells: 100_000, Stains: 40}
	samples, modelFile, clusters := filepath.Join(own, "samples"), filepath.Join(own, "map.bin"), strconv.Itoa(len(blood.Populations))
	truth, err := study.Write(samples)
	return commands{
		train:       []string{"train", "som", "--clusters", clusters, "-o", modelFile, samples},
		own:         []string{"summarize", "--model", modelFile, "--by", "file", samples, "-o"},
		showsMemory: true,
		peer:        func() ([]string, error) { return []string{"Rscript", "tools/peers/r/cells.R", samples, clusters}, nil },
		check:       func(path string) error { return checkAbundances(path, study, truth) },
	}, err
}

// checkAbundances holds the sizes of each file's clusters to those of its populations. vkann's must be equal. The peer may leave
// a cluster to units without cells, and so merge two populations, but most must be right and every cell counted.
func checkAbundances(path string, study blood.Study, truth [][]uint8) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	table, err := csv.NewReader(file).ReadAll()
	if err != nil || len(table) == 0 {
		return fmt.Errorf("%s is no table: %w", path, err)
	}
	found := map[string][]int{}
	for _, row := range table[1:] {
		cells, _ := strconv.Atoi(row[2]) // 0 fails the check
		found[filepath.Base(row[0])] = append(found[filepath.Base(row[0])], cells)
	}
	for i, cells := range truth {
		sizes, got := make([]int, len(blood.Populations)), found[study.Name(i)]
		for _, population := range cells {
			sizes[population]++
		}
		counted, missed := 0, len(slices.DeleteFunc(sizes, func(size int) bool { return slices.Contains(got, size) }))
		for _, size := range got {
			counted += size
		}
		if isOwn := slices.Contains(table[0], "share"); counted != len(cells) || missed > 0 && isOwn || 2*missed > len(got) {
			return fmt.Errorf("%s has the clusters %v, which miss %d of its populations", study.Name(i), got, missed)
		}
	}
	return nil
}
