package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

const soils = "tag,soil,depth,wet,crop\n001,clay,0,TRUE,rice\n002,sand,4,FALSE,rye\n003,clay,0,TRUE,rice\n004,sand,4,TRUE,oat\n"

func TestCategoriesGoWithTheModel(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("t.csv", soils)
		says(t, 0, "train knn --k 1 --label crop --id tag -o m.bin t.csv", "took as categories: soil (2 values), wet (2 values)\n")
		expect.Equal(t, read("m.bin")[8], 3)
		vkann(t, 0, "export --model m.bin -o w.csv")
		expect.Equal(t, strings.Split(read("w.csv"), "\n")[:2], []string{"soil=clay,soil=sand,depth,wet=false,wet=true", "1,0,-1,0,1"})
		out, _ := vkann(t, 0, "inspect m.bin")
		expect.Equal(t, strings.Contains(out, "categorical  soil, 2: clay, sand\n") && strings.Contains(out, "identifiers  1: tag\n"), true)

		write("q.csv", "wet,depth,soil,tag,label\nfalse,4,Sand,=1+1,a\ntrue,,clay,0070,b\nTrue,0,silt,,c\n")
		prints(t, "classify --model m.bin --missing skip q.csv", "tag,label,confidence\n'=1+1,rye,1\n0070,,\n,rice,1\n")
		prints(t, "neighbors --model m.bin --missing skip --ignore tag --id label q.csv", "label,query,rank,row,distance,neighbor_tag\na,0,0,1,0,002\nc,2,0,0,1,001\n")
		for range 2 { // an earlier result is replaced
			says(t, 0, "classify --model m.bin --missing skip --id 5 -o r.csv q.csv", `line 4, column "soil": "silt" is a value that training did not see (1 cell)`)
		}
		expect.Equal(t, strings.HasPrefix(read("r.csv"), "tag,input_label,label,confidence\n"), true)
		write("r.csv", "mine,label,confidence\n")
		says(t, 1, "classify --model m.bin -o r.csv t.csv", "not an earlier result")

		write("more.csv", "crop,wet,depth,soil\nhay,false,0,clay\n")
		vkann(t, 0, "train knn --resume m.bin -o m.bin more.csv")
		expect.Equal(t, accuracy(t, "--model m.bin t.csv more.csv"), 1)
		says(t, 1, "classify --model m.bin p.png", "p.png: ")

		vkann(t, 0, "train som --grid 2x2 --ignore tag -o s.bin t.csv")
		vkann(t, 0, "plot --model s.bin --view components --column soil -o c.svg")
		expect.Equal(t, []bool{strings.Contains(read("c.svg"), "soil=sand"), strings.Contains(read("c.svg"), "depth")}, []bool{true, false})
	})
}

func TestTrueAndFalseLabelsAreOneClassInAnyCase(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "x,y\n0,False\n1,True\n")
	write("q.csv", "x,y\n0,FALSE\n1,true\n")
	vkann(t, 0, "train knn --k 1 --label y -o m.bin t.csv")
	expect.Equal(t, accuracy(t, "--model m.bin q.csv"), 1)
}

func TestAKeptFileWithCategories(t *testing.T) {
	file := read(filepath.Join("..", "..", "testdata", "models", "knn-v2-categories.bin"))
	enter(t, "cpu")
	write("m.bin", file)
	write("t.csv", soils)
	prints(t, "classify --model m.bin t.csv", "tag,label,confidence\n001,rice,1\n002,rye,1\n003,rice,1\n004,oat,1\n")
}
