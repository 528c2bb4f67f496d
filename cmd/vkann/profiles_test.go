package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestProfilesPassOverFilledGaps(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth,flow,soil\n0,1,clay\n1,,clay\n2,3,\n100,50,sand\n101,60,sand\n,,\n")
	write("start.csv", "1,2,1,0\n100,55,0,1\n")
	for _, flags := range []string{"--missing mean", "--missing keep", "--missing mean --memory 1K"} {
		vkann(t, 0, "train kmeans --clusters 2 --scale none --init start.csv -o m.bin t.csv "+flags)
		contains(t, "inspect --json m.bin", `"cluster_means":[[1,2,1,0],[100.5,55,0,1]],"cluster_rows":[3,2]`)
	}
}

func TestAProfileShowsTheCategoriesThatSetAClusterApart(t *testing.T) {
	enter(t, "cpu")
	// Clerks are the commonest in both clusters, and cooks are as common in each.
	write("t.csv", "age,job\n"+strings.Repeat("20,clerk\n", 5)+strings.Repeat("20,student\n", 4)+"20,cook\n"+
		strings.Repeat("70,clerk\n", 15)+strings.Repeat("70,retired\n", 12)+strings.Repeat("70,cook\n", 3))
	write("start.csv", "20,0,0,0,0\n70,0,0,0,0\n")
	vkann(t, 0, "train kmeans --clusters 2 --scale none --init start.csv -o m.bin t.csv")
	reported(t, "--model m.bin").section("Profiles").says(t, "cluster 0 1 all training rows 10 30 40 share 25% 75% 100% age 20 70 57.5 job: retired 0% 40% 30% job: student 40% 0% 10% Of a")
}

func TestProfilesAreCutToFitEachScreen(t *testing.T) {
	enter(t, "cpu")
	rows := "income\n"
	for i := range 8 {
		rows += fmt.Sprintln(10000*i + 5000)
	}
	write("t.csv", rows)
	vkann(t, 0, "train kmeans --clusters 8 -o m.bin t.csv")
	page := string(reported(t, "--model m.bin").section("Profiles"))
	expect.Equal(t, []int{strings.Count(page, "on-desktop"), strings.Count(page, "on-phone"), strings.Count(page, ">75000<")}, []int{1, 2, 2})
}

func TestWeightsAreNeverCalledTheMeansOfRows(t *testing.T) {
	old := string(expect.Must(os.ReadFile("../../testdata/models/kmeans-v1.bin")))
	enter(t, "cpu")
	write("m.bin", old)
	contains(t, "inspect m.bin", "each cluster has its centre, in the data's own units (this model does not hold the means of its rows")
	if details, _ := vkann(t, 0, "inspect --json m.bin"); strings.Contains(details, "cluster_means") {
		t.Error(details)
	}
	reported(t, "--model m.bin").section("Profiles").says(t, "does not hold the means of its rows")
	write("t.csv", "depth,flow\n0,12\n1,17\n8,49\n")
	reported(t, "--model m.bin t.csv").section("Profiles").says(t, "input rows 2 1 0 3 share 67% 33% 0% 100%")
	reported(t, "--model m.bin t.csv").section("Profiles").says(t, "depth 0.5 8 - 3 flow 14.5 49 - 26")
}

func TestARTsRangesHoldItsRows(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth\n1\n2\n6\n")
	vkann(t, 0, "train fuzzyart --vigilance 0 --range 0:4 -o m.bin t.csv")
	contains(t, "inspect m.bin", "0 3 1 to 6")
	page := reported(t, "--model m.bin t.csv")
	page.section("Profiles").says(t, "depth 3 3")
	page.section("Ranges").says(t, "depth 1 to 6 1 to 6")

	vkann(t, 0, "train fuzzyart --vigilance 0 --beta 0.5 -o m.bin t.csv")
	contains(t, "inspect m.bin", "narrower than the range of its rows")
	write("t.csv", "time\n1700000001\n1700000003\n1700000010\n")
	vkann(t, 0, "train fuzzyart --vigilance 0.5 -o m.bin t.csv")
	contains(t, "inspect m.bin", "0 2 1700000001 to 1700000003 1 1 1700000010")
}

func TestAutoPrintsEachScore(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth\n0\n1\n10\n11\n")
	says(t, 0, "train kmeans --clusters auto -o m.bin t.csv", "   2: 0.900   3: 0.447\nchose 2 clusters")
	write("start.csv", "depth\n0\n1\n10\n11\n")
	const fixed = "train som --grid 4x1 --neighborhood box --radius 0 --scale none --init start.csv --linkage average -o m.bin t.csv "
	says(t, 0, fixed+"--clusters auto", "   2: 0.900   3: 0.900   4: 0.000\nchose 2 clusters")
	says(t, 0, fixed+"--clusters 3", "the map has 2 clusters, since further splits tie")
	says(t, 0, fixed, "--linkage has no effect")
	says(t, exitUsage, "train kmeans --clusters auto --init start.csv -o m.bin t.csv", "fix the number of clusters")
}
