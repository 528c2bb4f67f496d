package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/vkann/vkann/internal/kernel"
)

const folder = "build/peers"

func preparePeers() ([]contender, error) {
	if _, err := output(nil, "./vkann", "bench", "--device", "cpu", "--save-arrays", folder); err != nil {
		return nil, err
	}
	peers := []contender{{run: gonum}, program("Rscript", "tools/peers/r/kohonen.R")}
	for name, libraries := range map[string][]string{"fuzzyart": nil, "fann": {"-lfloatfann", "-lm"}} {
		built := filepath.Join(folder, name)
		if _, err := output(nil, append([]string{"cc", "-O3", "-march=native", "-ffast-math", "-fopenmp", "tools/peers/c/" + name + ".c", "-o", built}, libraries...)...); err != nil {
			return nil, err
		}
		peers = append(peers, program(built))
	}
	if prefix, err := conda("peers", "numpy", "scipy", "scikit-learn", "minisom", "libblas=*=*openblas"); err == nil {
		peers = append(peers, program(prefix+"/bin/python", "-B", "tools/peers/python/on_cpu.py"))
	} else {
		log.Printf("Leaving out the Python peers: %v", err)
	}
	python := cmp.Or(os.Getenv("TORCH_PYTHON"), "python3")
	if _, err := output(nil, python, "-c", "import numpy, torch; assert torch.cuda.is_available()"); err == nil {
		peers = append(peers, program(python, "-B", "tools/peers/python/on_torch.py"))
	} else {
		log.Printf("Leaving out PyTorch: %s does not have it with CUDA. $TORCH_PYTHON names another.", python)
	}
	return peers, nil
}

// conda returns the folder of an environment from conda-forge.
func conda(name string, packages ...string) (string, error) {
	printed, err := output(nil, append([]string{"tools/conda.sh", name}, packages...)...)
	return strings.TrimSpace(string(printed)), err
}

// program is a peer that takes the folder, and prints lines of workload, name and milliseconds.
func program(command ...string) contender {
	return contender{run: func() (timings []timing, _ error) {
		printed, err := output(nil, append(command, folder)...)
		for line := range strings.Lines(string(printed)) {
			cells := append(strings.Split(strings.TrimSpace(line), "\t"), "", "")
			ms, parseErr := strconv.ParseFloat(cells[2], 64)
			timings, err = append(timings, timing{workload: cells[0], name: cells[1], ms: ms}), errors.Join(err, parseErr)
		}
		return timings, err
	}}
}

func gonum() ([]timing, error) {
	const side = 1024
	square := func() blas32.General {
		return blas32.General{Rows: side, Cols: side, Stride: side, Data: make([]float32, side*side)}
	}
	a, c := square(), square()
	for i := range a.Data {
		a.Data[i] = float32(i%side) / side
	}
	ms := 1000 / kernel.BestRate(1, func() { blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, a, a, 0, c) })
	if got, want := float64(c.Data[side/2]), (side-1)/4.0; math.Abs(got-want) > 0.01 {
		return nil, fmt.Errorf("gonum gives %g, not %g", got, want)
	}
	return []timing{{workload: "gemm", name: "gonum", ms: ms}}, nil
}
