//go:build mpi

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
)

const (
	openMPI = "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca odls_base_sigkill_timeout 0"
	mpich   = "mpiexec.mpich"
)

type job struct {
	*exec.Cmd
	stdout, stderr strings.Builder
	deadline       context.Context
}

func launch(t *testing.T, launcher string, ranks int, line string) *job {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	words := strings.Fields(fmt.Sprintf("%s -n %d %s %s --mpi", launcher, ranks, expect.Must(os.Executable()), line))
	j := &job{Cmd: exec.CommandContext(ctx, words[0], words[1:]...), deadline: ctx}
	j.Env, j.Stdout, j.Stderr, j.WaitDelay = append(os.Environ(), "VKANN_TEST_AS_COMMAND=1"), &j.stdout, &j.stderr, time.Second
	expect.Must(0, j.Start())
	return j
}

// ends waits for the job, and checks how it went and what it said.
func (j *job) ends(t *testing.T, well bool, says ...string) *job {
	t.Helper()
	if err := j.Wait(); (err == nil) != well || j.deadline.Err() != nil {
		t.Fatalf("%s: %v: %s", j.Args, err, &j.stderr)
	}
	for _, want := range says {
		if !strings.Contains(j.stderr.String()+j.stdout.String(), want) {
			t.Errorf("%s said %q, want %q", j.Args, &j.stderr, want)
		}
	}
	return j
}

func onEachMPI(t *testing.T, test func(t *testing.T, launcher string)) {
	for name, launcher := range map[string]string{"Open MPI": openMPI, "MPICH": mpich} {
		t.Run(name, func(t *testing.T) {
			enter(t, "cpu")
			writeShards()
			test(t, launcher)
		})
	}
}

const parts = " part0.csv part1.csv part2.csv"

func TestMPITrainsWhatOneProcessDoes(t *testing.T) {
	onEachMPI(t, func(t *testing.T, launcher string) {
		for _, c := range []struct {
			ranks               int
			kind, flags, inputs string
		}{
			{2, "som --epochs 3 --grid 4x3 --clusters 3", "--device " + expect.Devices[len(expect.Devices)-1], parts},
			{4, "kmeans --clusters 4", "", parts},
			{3, "kmeans --clusters 4", "--memory 8K", " all.csv"},
			{2, "mlp --hidden 6 --epochs 3 --validation 0.2", "", parts},
		} {
			line := "train " + c.kind + " --label class --id id "
			vkann(t, 0, line+"-o want.bin all.csv")
			j := launch(t, launcher, c.ranks, line+c.flags+" -o got.bin"+c.inputs).ends(t, true, fmt.Sprint(c.ranks, " ranks on 1 host"), "from 900 patterns", "rank 1: device: ")
			expect.Equal(t, strings.Count(j.stderr.String(), "wrote got.bin"), 1)
			sameAsWanted(t, "got.bin")
		}
	})
}

func TestMPIDealsOutFilesAndTrials(t *testing.T) {
	onEachMPI(t, func(t *testing.T, launcher string) {
		const tune = "tune knn --label class --id id --try k=1/9/25 --try scale=none/standard -o m.bin all.csv"
		want, _ := vkann(t, 0, tune)
		model := read("m.bin")
		expect.Must(0, os.Remove("m.bin"))
		share := fmt.Sprintf("rank 1: device: cpu (%d core", max(1, runtime.GOMAXPROCS(0)/2))
		expect.Equal(t, launch(t, launcher, 2, tune).ends(t, true, share).stdout.String(), want)
		expect.Equal(t, read("m.bin"), model)

		write("long.csv", "soil,y,x\n"+strings.Repeat("clay,1,2\n,3,\npeat,0,9\n", 20_000))
		const rows = "classify --model m.bin --scores --missing skip" + parts + " long.csv"
		want, _ = vkann(t, 0, rows)
		launch(t, launcher, 3, rows+" -o out.csv").ends(t, true, "warning: rank 2: skipped 20000 rows", "wrote out.csv")
		expect.Equal(t, read("out.csv"), want)

		writePicture("other/p.png", blue, blue)
		vkann(t, 0, "train fuzzyart -o colours.bin p.png")
		const pictures = "classify --model colours.bin --match-map other p.png other/p.png"
		want, _ = vkann(t, 0, pictures)
		files := snapshot()
		expect.Must(0, os.Remove("p-2.classes.png"))
		expect.Equal(t, launch(t, launcher, 3, pictures).ends(t, true, "2 files are too few for 3 ranks", "and 3 more").stdout.String(), want)
		expect.Equal(t, snapshot(), files)
	})
}

func TestMPIEndsEveryRankOnABadFile(t *testing.T) {
	onEachMPI(t, func(t *testing.T, launcher string) {
		vkann(t, 0, "train som --label class --id id -o m.bin all.csv")
		write("part2.csv", read("part2.csv")+"late,1,oops,peat,c2\n")
		before := snapshot()
		for _, line := range []string{"train som --label class --id id -o m.bin", "classify --model m.bin -o out.csv"} {
			launch(t, launcher, 3, line+parts).ends(t, false, `vkann: rank 2: part2.csv: line 402, column "y": "oops" is not a number`)
			expect.Equal(t, read("m.bin"), before["m.bin"])
			expect.Equal(t, expect.Must(filepath.Glob("out.csv")), nil)
		}
	})
}

func TestMPIRefusesWhatItCannotSplit(t *testing.T) {
	enter(t, "cpu")
	for line, want := range map[string]string{
		"fuzzyart t.csv":          "cannot split the training of fuzzyart: the order of the rows matters",
		"som --mode online t.csv": "cannot split --mode online: the order of the rows matters",
		"som -":                   "standard input: a pipe cannot be shared among ranks",
	} {
		launch(t, openMPI, 2, "train "+line+" -o m.bin").ends(t, false, want)
	}
	t.Setenv("VKANN_MPI", "libmpich.so.12")
	launch(t, openMPI, 2, "train som --label site -o m.bin t.csv").ends(t, false, "2 processes were launched, and the MPI library sees only this one")
	expect.Equal(t, expect.Must(filepath.Glob("m.bin")), nil)
}

// Under -pmi-port, Hydra does not tell the ranks how many they are.
func TestMPIUnderHydrasPort(t *testing.T) {
	enter(t, "cpu")
	const launcher, line = mpich + " -pmi-port", "train som --label site -o m.bin t.csv"
	t.Setenv("VKANN_MPI", "libmpi.so.40")
	launch(t, launcher, 2, line).ends(t, false, "2 or more processes were launched")
	expect.Equal(t, expect.Must(filepath.Glob("m.bin")), nil)
	t.Setenv("VKANN_MPI", "")
	launch(t, launcher, 2, line).ends(t, true, "2 ranks on 1 host")
	launch(t, launcher, 1, line).ends(t, true, "1 rank on 1 host")
}

func TestMPIDealsOutFCSFiles(t *testing.T) {
	enter(t, "cpu")
	trainOnCells(t)
	expect.Equal(t, launch(t, mpich, 2, "summarize --model map.bin --by file samples").ends(t, true).stdout.String(), abundances)
	launch(t, mpich, 2, "classify --model map.bin -o got samples").ends(t, true, "wrote got/a.fcs, got/b.fcs and got/c.fcs")
	vkann(t, 0, "classify --model map.bin -o want samples")
	expect.Equal(t, read("got/a.fcs")+read("got/b.fcs"), read("want/a.fcs")+read("want/b.fcs"))
	const line = "train som --grid 2x2 --sample 6 samples -o "
	vkann(t, 0, line+"want.bin")
	launch(t, mpich, 3, line+"got.bin").ends(t, true, "took 6 of 12 events")
	sameAsWanted(t, "got.bin")
}

func TestMPIRefusesAnUnknownBinaryInterface(t *testing.T) {
	enter(t, "cpu")
	t.Setenv("VKANN_MPI", "libc.so.6")
	launch(t, mpich, 1, "train som --label site -o m.bin t.csv").ends(t, false, "libc.so.6 cannot be used: it has the binary interface of neither")
}

// MPICH 5 has a library of each interface, and both can be asked about the standard one. Debian 12 has no MPI 5.
func TestMPIWithTheStandardBinaryInterface(t *testing.T) {
	expect.Needs(t, "micromamba")
	folder := strings.TrimSpace(string(expect.Must(exec.Command("../../tools/conda.sh", "mpi5", "mpich=5").Output())))
	enter(t, "cpu")
	writeShards()
	const line = "train kmeans --clusters 4 --label class --id id "
	vkann(t, 0, line+"-o want.bin all.csv")
	want, _ := vkann(t, 0, "classify --model want.bin"+parts)
	for _, library := range []string{"libmpi_abi.so.1", "libmpi.so.12"} {
		t.Setenv("VKANN_MPI", filepath.Join(folder, "lib", library))
		launch(t, folder+"/bin/mpiexec", 2, line+"-o got.bin"+parts).ends(t, true, "2 ranks on 1 host")
		sameAsWanted(t, "got.bin")
		expect.Equal(t, launch(t, folder+"/bin/mpiexec", 2, "classify --model want.bin"+parts).ends(t, true).stdout.String(), want)
	}
}

// processOf finds a rank among those that run in this test's folder.
func processOf(rank int) int {
	here := expect.Must(os.Getwd())
	for _, folder := range expect.Must(filepath.Glob("/proc/[0-9]*")) {
		if cwd, _ := os.Readlink(folder + "/cwd"); cwd != here {
			continue
		}
		environment, _ := os.ReadFile(folder + "/environ")
		for _, name := range []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK"} {
			if pid := 0; strings.Contains(string(environment), fmt.Sprintf("%s=%d\x00", name, rank)) {
				expect.Must(fmt.Sscanf(folder, "/proc/%d", &pid))
				return pid
			}
		}
	}
	return 0
}

func TestMPIResumesOnOtherRanksAfterOneDies(t *testing.T) {
	onEachMPI(t, func(t *testing.T, launcher string) {
		const line = "train mlp --label class --id id --hidden none --optimizer sgd --l2 0.01 --batch full --epochs 4000 "
		const run = line + "--checkpoint run.bin --checkpoint-every 1ns -o m.bin"
		vkann(t, 0, line+"-o want.bin all.csv")
		vkann(t, 0, "train som --label site -o m.bin t.csv")
		old, j := read("m.bin"), launch(t, launcher, 2, run+parts)
		for _, err := os.Stat("run.bin"); err != nil && j.deadline.Err() == nil; _, err = os.Stat("run.bin") {
			time.Sleep(time.Millisecond)
		}
		victim := processOf(1)
		if victim == 0 {
			t.Fatal("rank 1 is not running")
		}
		expect.Must(0, syscall.Kill(victim, syscall.SIGKILL))
		j.ends(t, false, map[string]string{openMPI: "rank 1 with PID", mpich: fmt.Sprint("PID ", victim)}[launcher], fmt.Sprint("; process ", victim, " on "))
		expect.Equal(t, read("m.bin"), old)
		launch(t, launcher, 1, line+"--resume run.bin -o one.bin all.csv").ends(t, true)
		vkann(t, 0, line+"--resume run.bin -o m.bin all.csv")
		sameAsWanted(t, "one.bin")
		sameAsWanted(t, "m.bin")
	})
}
