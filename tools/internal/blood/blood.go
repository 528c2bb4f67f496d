// Package blood makes up flow cytometry samples of blood, for the docs and the benchmark. No value in them was measured.
package blood

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/fcs"
)

// Population is a kind of cell, with its share of a healthy sample and the markers that it has. A marker that ends in ~ is dim.
type Population struct {
	Name    string
	share   float64
	markers string
	// treated is how many times as common it is after treatment.
	treated float64
}

// Populations has the rarest last.
var Populations = []Population{
	{"naive CD4 T", 0.20, "CD3 CD4 CD45RA CCR7", 0.7},
	{"memory CD4 T", 0.16, "CD3 CD4 CCR7~ CD25~", 1},
	{"naive CD8 T", 0.10, "CD3 CD8 CD45RA CCR7", 0.7},
	{"effector CD8 T", 0.08, "CD3 CD8 HLA-DR~", 2.5},
	{"B", 0.10, "CD19 HLA-DR CD45RA CCR7~", 0.15},
	{"NK", 0.11, "CD56 CD16 CD45RA CD8~", 1},
	{"classical monocyte", 0.19, "CD14 HLA-DR CD4~", 1.2},
	{"non-classical monocyte", 0.03, "CD16 HLA-DR CD45RA CD4~", 1},
	{"regulatory T", 0.025, "CD3 CD4 CD25 HLA-DR", 1},
	{"plasmacytoid dendritic", 0.005, "CD123 HLA-DR CD45RA CD4", 1},
}

var (
	markers = strings.Fields("CD3 CD4 CD8 CD45RA CCR7 CD25 CD19 CD56 CD16 CD14 HLA-DR CD123")
	dyes    = strings.Fields("BV421 BV510 BV605 BV711 BV786 FITC PerCP PE PE-Cy5 PE-Cy7 APC APC-Cy7")
)

// Study is a set of samples. The later half are treated.
type Study struct {
	Files, Cells int
	// Stains is at least 12. Each of the others is on some populations, at random.
	Stains int
}

// Name is that of a file.
func (s Study) Name(file int) string {
	if half := s.Files / 2; file >= half {
		return fmt.Sprintf("treated-%d.fcs", file-half+1)
	}
	return fmt.Sprintf("healthy-%d.fcs", file+1)
}

// Write makes the files in a folder. It returns each cell's population, by file.
func (s Study) Write(folder string) ([][]uint8, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	truth, errs := make([][]uint8, s.Files), make([]error, s.Files)
	err := parallel.For(context.Background(), s.Files, math.MaxInt, func(file, _ int) {
		truth[file], errs[file] = s.writeFile(filepath.Join(folder, s.Name(file)), file)
	})
	return truth, cmp.Or(err, cmp.Or(errs...))
}

// brightness gives each population's usual value of each stain.
func (s Study) brightness() [][]float64 {
	const bright, dim = 9000, 700
	random, all := rand.New(rand.NewPCG(1, 0)), make([][]float64, len(Populations))
	for i, p := range Populations {
		all[i] = make([]float64, s.Stains)
		for j := range all[i] {
			switch has := strings.Fields(p.markers); {
			case j < len(markers) && slices.Contains(has, markers[j]), j >= len(markers) && random.IntN(4) == 0:
				all[i][j] = bright
			case j < len(markers) && slices.Contains(has, markers[j]+"~"):
				all[i][j] = dim
			}
		}
	}
	return all
}

// spillover has each dye seen in the next few channels, by shares that differ from one day's file to the next.
func (s Study) spillover(random *rand.Rand) []float64 {
	matrix := make([]float64, s.Stains*s.Stains)
	for i := range s.Stains {
		for j := range s.Stains {
			share := (0.5 + random.Float64()) * math.Pow(0.25, math.Abs(float64(j-i)))
			if j < i {
				share /= 4
			}
			matrix[i*s.Stains+j] = math.Round(1e4*share) / 1e4
		}
		matrix[i*s.Stains+i] = 1
	}
	return matrix
}

var otherChannels = []string{"Time", "FSC-A", "SSC-A"}

func (s Study) keywords(spillover []float64) (k fcs.Keywords) {
	matrix := []string{strconv.Itoa(s.Stains)}
	for i := range len(otherChannels) + s.Stains {
		prefix, stain := fmt.Sprint("$P", i+1), i-len(otherChannels)
		name, marker := fmt.Sprintf("FL%d-A", stain+1), fmt.Sprint("M", stain+1)
		if stain < 0 {
			name, marker = otherChannels[i], ""
		} else if stain < len(markers) {
			name, marker = dyes[stain]+"-A", markers[stain]
		}
		k.Set(prefix+"N", name)
		k.Set(prefix+"B", "32")
		k.Set(prefix+"E", "0,0")
		k.Set(prefix+"R", "262144")
		if marker != "" {
			k.Set(prefix+"S", marker)
			matrix = append(matrix, name)
		}
	}
	for _, share := range spillover {
		matrix = append(matrix, fmt.Sprint(share))
	}
	k.Set("$SPILLOVER", strings.Join(matrix, ","))
	k.Set("$PAR", strconv.Itoa(len(otherChannels)+s.Stains))
	k.Set("$TOT", strconv.Itoa(s.Cells))
	k.Set("$DATATYPE", "F")
	k.Set("$BYTEORD", "1,2,3,4")
	k.Set("$TIMESTEP", "0.01")
	return k
}

// drawPopulations gives each cell's, by shares that differ from one donor to the next.
func (s Study) drawPopulations(file int, random *rand.Rand) []uint8 {
	var bounds []float64
	total := 0.0
	for _, p := range Populations {
		share := p.share * math.Exp(0.15*random.NormFloat64())
		if file >= s.Files/2 {
			share *= p.treated
		}
		total += share
		bounds = append(bounds, total)
	}
	drawn := make([]uint8, s.Cells)
	for cell := range drawn {
		population, _ := slices.BinarySearch(bounds, total*random.Float64())
		drawn[cell] = uint8(population)
	}
	return drawn
}

func (s Study) writeFile(path string, file int) (truth []uint8, _ error) {
	const spread, noise = 0.35, 60 // of a stain's logarithm, and of a detector
	random, brightness := rand.New(rand.NewPCG(2, uint64(file))), s.brightness()
	spillover, truth := s.spillover(random), s.drawPopulations(file, random)
	head, err := fcs.Head(s.keywords(spillover), 4*int64(s.Cells)*int64(len(otherChannels)+s.Stains))
	if err != nil {
		return nil, err
	}
	out, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewWriterSize(out, 1<<20) // it keeps its first error for Flush
	_, _ = buffered.Write(head)
	event := make([]float64, len(otherChannels)+s.Stains)
	for cell, population := range truth {
		event[0], event[1], event[2] = float64(cell)/50, 80_000+9000*random.NormFloat64(), 30_000+5000*random.NormFloat64()
		measured := event[len(otherChannels):]
		for j := range measured {
			measured[j] = noise * random.NormFloat64()
		}
		for i, usual := range brightness[population] {
			if usual == 0 {
				continue
			}
			emitted := usual * math.Exp(spread*random.NormFloat64())
			for j, share := range spillover[i*s.Stains:][:s.Stains] {
				measured[j] += emitted * share
			}
		}
		record := buffered.AvailableBuffer()
		for _, v := range event {
			record = binary.LittleEndian.AppendUint32(record, math.Float32bits(float32(v)))
		}
		_, _ = buffered.Write(record)
	}
	_, _ = buffered.WriteString(fcs.Tail)
	return truth, cmp.Or(buffered.Flush(), out.Close())
}
