package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// peer is a program that takes the folder and some of its workloads, checks each run's
// result, and prints lines of workload, name and milliseconds.
type peer struct {
	name      string
	workloads string
	install   func() (command []string, _ error) // nil for gonum, which is linked in
	slow      string                             // the workloads on which it is far behind, and runs once
}

const searches, clusterings = "knn-64 knn-784 file-graph file-knn-784", "kmeans file-kmeans-8 file-kmeans-32 file-kmeans-384"

var peers = []peer{
	{name: "C", workloads: "fuzzyart-classify fuzzyart-train fuzzyart-letter", install: compiled("fuzzyart")},
	{name: "NumPy", workloads: "gemm som-batch wide-som mlp-epoch parzen window", install: python("on_numpy.py")},
	{name: "SciPy", workloads: "file-knn-3", install: python("on_scipy.py")},
	{name: "FAISS", workloads: searches, slow: clusterings, install: faiss},
	{name: "oneDAL", workloads: searches + " " + clusterings, install: onMKL("on_onedal.py")},
	{name: "scikit-learn", workloads: searches + " " + clusterings + " file-density file-mlp-train", slow: "parzen", install: python("on_sklearn.py")},
	{name: "vkann from Python", workloads: searches + " " + clusterings + " file-density file-mlp-train som-online wide-som", install: ownPackage},
	{name: "PyTorch on cpu", workloads: "file-mlp-train", install: onMKL("on_torch_cpu.py")},
	{name: "ONNX Runtime", workloads: "file-mlp-classify", install: onMKL("on_onnxruntime.py")},
	{name: "MiniSom", slow: "som-online", install: python("on_minisom.py")},
	{name: "FANN", slow: "xor mlp-epoch", install: compiled("fann", "-lfloatfann", "-lm")},
	{name: "R kohonen", slow: "som-online som-batch", install: func() ([]string, error) { return []string{"Rscript", "tools/peers/r/kohonen.R"}, nil }},
	{name: "gonum", slow: "gemm"},
	{name: "PyTorch on CUDA", install: torch, workloads: `fuzzyart-classify large-som mlp-epoch parzen window
		gpu-gemm gpu-knn-128 gpu-knn-784 gpu-som-long gpu-som-wide gpu-parzen gpu-mlp-adam gpu-fuzzyart-classify`},
}

func peerNames() (names []string) {
	for _, p := range peers {
		names = append(names, p.name)
	}
	for _, j := range fileJobs {
		if j.peer != "" {
			names = append(names, j.peer)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// errMissing marks a peer that this machine cannot have. The others go on without it.
var errMissing = errors.New("not installed")

// preparePeers installs the chosen peers of the workloads that vkann has run, and saves their inputs.
func (o options) preparePeers(own []timing, devices []device) (all []contender, _ error) {
	timed := func(list string) []string {
		return slices.DeleteFunc(strings.Fields(list), func(name string) bool {
			return !slices.ContainsFunc(own, func(t timing) bool { return t.workload == name })
		})
	}
	var needed []string
	for _, p := range peers {
		workloads := timed(p.workloads + " " + p.slow)
		if len(workloads) == 0 || !o.peers.selects(p.name) {
			continue
		}
		if p.install == nil {
			all = append(all, contender{p.name, gonum, true})
			continue
		}
		command, err := p.install()
		if errors.Is(err, errMissing) {
			log.Printf("Leaving out %s: %v", p.name, err)
			continue
		} else if err != nil {
			return nil, err
		}
		for i, names := range [][]string{timed(p.workloads), timed(p.slow)} {
			if len(names) > 0 {
				all = append(all, contender{p.name, program(slices.Concat(command, []string{folder}, names)), i > 0})
			}
		}
		needed = append(needed, slices.DeleteFunc(workloads, isFileJob)...)
	}
	if len(needed) == 0 {
		return all, nil
	}
	quickest := "cpu"
	if i := slices.IndexFunc(devices, func(d device) bool { return d.flag != "cpu" && !d.software }); i >= 0 {
		quickest = devices[i].flag
	}
	return all, saveArrays(quickest, slices.Compact(slices.Sorted(slices.Values(needed)))...)
}

func compiled(name string, libraries ...string) func() ([]string, error) {
	return func() ([]string, error) {
		built := filepath.Join(folder, name)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return nil, err
		}
		return []string{built}, run(append([]string{"cc", "-O3", "-march=native", "-ffast-math", "-fopenmp", "tools/peers/c/" + name + ".c", "-o", built}, libraries...)...)
	}
}

func python(script string) func() ([]string, error) {
	return func() ([]string, error) {
		prefix, err := conda("peers", "numpy", "scipy", "scikit-learn", "minisom", "libblas=*=*openblas", "rasterio")
		return []string{prefix + "/bin/python", "-B", "tools/peers/python/" + script}, err
	}
}

// ownPackage builds this machine's wheel, and unpacks it for the Python that has scikit-learn.
func ownPackage() ([]string, error) {
	command, err := python("on_vkann.py")()
	if err != nil {
		return nil, err
	}
	if err := run("make", "wheel"); err != nil {
		return nil, fmt.Errorf("%w: %w", errMissing, err)
	}
	unpacked := filepath.Join(folder, "python")
	return append([]string{"env", "PYTHONPATH=" + unpacked}, command...),
		run(command[0], "-m", "pip", "install", "--no-index", "--no-deps", "--upgrade", "--find-links", "build/wheels", "--target", unpacked, "vkann")
}

// onMKL runs a script in the environment of the peers that bring Intel's libraries.
func onMKL(script string) func() ([]string, error) {
	return func() ([]string, error) {
		prefix, err := conda("peers-mkl", "numpy", "scikit-learn-intelex", "pytorch-cpu", "onnxruntime")
		return []string{prefix + "/bin/python", "-B", "tools/peers/python/" + script}, err
	}
}

// faiss has an environment of its own, with the BLAS that its makers recommend.
func faiss() ([]string, error) {
	prefix, err := conda("faiss", "numpy", "faiss-cpu", "mkl<2026", "libblas=*=*mkl")
	return []string{prefix + "/bin/python", "-B", "tools/peers/python/on_faiss.py"}, err
}

func torch() ([]string, error) {
	python := cmp.Or(os.Getenv("TORCH_PYTHON"), "python3")
	if run(python, "-c", "import numpy, torch; assert torch.cuda.is_available()") != nil {
		return nil, fmt.Errorf("%w in %s with CUDA; $TORCH_PYTHON names another Python", errMissing, python)
	}
	return []string{python, "-B", "tools/peers/python/on_torch.py"}, nil
}

// conda returns the folder of an environment from conda-forge.
func conda(name string, packages ...string) (string, error) {
	printed, err := output(nil, append([]string{"tools/conda.sh", name}, packages...)...)
	if err != nil {
		return "", fmt.Errorf("%w: %w", errMissing, err)
	}
	return strings.TrimSpace(string(printed)), nil
}

func program(command []string) func() ([]timing, error) {
	return func() (timings []timing, _ error) {
		printed, err := output(nil, command...)
		for line := range strings.Lines(string(printed)) {
			cells := append(strings.Split(strings.TrimSpace(line), "\t"), "", "")
			ms, parseErr := strconv.ParseFloat(cells[2], 64)
			if err = errors.Join(err, parseErr); parseErr == nil {
				timings = append(timings, timing{workload: cells[0], name: cells[1], ms: ms})
			}
		}
		return timings, err
	}
}

func gonum() ([]timing, error) {
	const side = 1024
	square := func() blas32.General {
		return blas32.General{Rows: side, Cols: side, Stride: side, Data: make([]float32, side*side)}
	}
	a, c := square(), blas32.General{}
	for i := range a.Data {
		a.Data[i] = float32(i%side) / side
	}
	ms, err := medianMS(func() error {
		c = square()
		blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, a, a, 0, c)
		return nil
	}, func() error {
		if got, want := float64(c.Data[side/2]), (side-1)/4.0; math.Abs(got-want) > 0.01 {
			return fmt.Errorf("gonum gives %g, not %g", got, want)
		}
		return nil
	})
	return []timing{{workload: "gemm", name: "gonum", ms: ms}}, err
}
