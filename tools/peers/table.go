package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// medians leaves one timing for each workload and contender, in the order in which they first came.
func medians(all []timing) (joined []timing) {
	for _, t := range all {
		alike := func(other timing) bool { return other.workload == t.workload && other.name == t.name }
		if !slices.ContainsFunc(joined, alike) {
			rounds := slices.DeleteFunc(slices.Clone(all), func(other timing) bool { return !alike(other) })
			slices.SortFunc(rounds, faster)
			joined = append(joined, rounds[len(rounds)/2])
		}
	}
	return joined
}

func faster(a, b timing) int { return cmp.Compare(a.ms, b.ms) }

// short formats a number to three significant figures.
func short(v float64) string {
	return strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(max(v, 1e-4))))), 64)
}

// printTables writes Markdown: for each of vkann's devices, a row for each workload.
func printTables(w io.Writer, all []timing) {
	all = medians(all)
	device := ""
	for _, own := range slices.SortedStableFunc(slices.Values(all), func(a, b timing) int { return strings.Compare(a.name, b.name) }) {
		if !own.own {
			continue
		}
		if own.name != device {
			device = own.name
			fmt.Fprintf(w, "\n%s\n\n| Workload | vkann, ms | Compute alone, ms | Peers: ms, and times as long |\n|---|---|---|---|\n", device)
		}
		var peers []string
		for _, peer := range slices.SortedFunc(slices.Values(all), faster) {
			if !peer.own && peer.workload == own.workload {
				peers = append(peers, fmt.Sprintf("%s: %s, %s×", peer.name, short(peer.ms), short(peer.ms/own.ms)))
			}
		}
		compute := ""
		if own.computeMS > 0 {
			compute = short(own.computeMS)
		}
		whole := short(own.ms)
		if own.peakMB > 0 {
			whole += fmt.Sprintf(", in %.0f MB", own.peakMB)
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s |\n", own.workload, whole, compute, strings.Join(peers, "; "))
	}
}
