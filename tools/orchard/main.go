// Command orchard writes the made-up table of docs/analysis.md into a folder, as trees.csv.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// tree gives a row. Its health and its yield depend on the soil, the water, the pH and the age, and on nothing else.
func tree(random *rand.Rand, number int) string {
	soil, variety := random.IntN(3), random.IntN(4)
	age, ph, slope := 2+random.IntN(30), 6.4+0.7*random.NormFloat64(), 15*random.Float64()
	moisture := []float64{33, 26, 18}[soil] + 5*random.NormFloat64()
	health, stress := "healthy", 1.5*random.NormFloat64()
	switch {
	case moisture+stress < 18:
		health = "dry"
	case moisture+stress > 31 && soil == 0:
		health = "root rot"
	case ph+stress/10 > 7:
		health = "chlorosis"
	}
	yield := max(0, 5+3*float64(min(age, 18))-0.08*(moisture-26)*(moisture-26)-6*(ph-6.3)*(ph-6.3)+3*random.NormFloat64())
	measured := func(value float64) string {
		if random.IntN(30) == 0 {
			return "NA"
		}
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("T-%04d,%s,%s,%d,%s,%s,%.1f,%.1f,%s\n", number, []string{"Boskoop", "Cox", "Elstar", "Gala"}[variety],
		[]string{"clay", "loam", "sand"}[soil], age, measured(moisture), measured(ph), slope, yield, health)
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: orchard FOLDER")
	}
	const trees = 2000
	random := rand.New(rand.NewPCG(1, 2))
	var table strings.Builder
	table.WriteString("tree,variety,soil,age,moisture,ph,slope,yield,health\n")
	for number := range trees {
		table.WriteString(tree(random, number+1))
	}
	if err := os.WriteFile(filepath.Join(os.Args[1], "trees.csv"), []byte(table.String()), 0o644); err != nil {
		log.Fatal(err)
	}
}
