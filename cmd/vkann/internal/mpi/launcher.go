package mpi

import (
	"fmt"
	"os"
	"strconv"
)

// What launchers put in a rank's environment. Of the sizes, an MPI's own launcher comes before a scheduler, within whose job it may run.
var (
	jobSizes = []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "FLUX_JOB_SIZE", "JSM_NAMESPACE_SIZE"}
	// hostSizes and rankNumbers are all that some launchers give, such as Hydra under -pmi-port.
	hostSizes   = []string{"MPI_LOCALNRANKS", "PALS_LOCAL_SIZE"}
	rankNumbers = []string{"PMI_ID", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"}
)

func isSet(name string) bool { return os.Getenv(name) != "" }

// firstNumber gives the value of the first of the variables that has a number.
func firstNumber(names []string) (n int, found bool) {
	for _, name := range names {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
			return n, true
		}
	}
	return 0, false
}

// launchedByPMI reports whether the launcher speaks MPICH's protocol, as Hydra does. Open MPI speaks only PMIx.
func launchedByPMI() bool {
	return (isSet("PMI_SIZE") || isSet("PMI_PORT")) && !isSet("OMPI_COMM_WORLD_SIZE")
}

// checkAlone is for a library that sees a job of one rank. Under a launcher that it does not understand, it tells
// every process so, and each would write the same file.
func checkAlone(f family) error {
	const cure = "use the mpirun of the same MPI, srun with a --mpi that it supports, or name the right library in $VKANN_MPI"
	size, known := firstNumber(jobSizes)
	known = known && (isSet("PMI_SIZE") || !launchedByPMI()) // or else it is that of a scheduler's job around Hydra's
	onHost, _ := firstNumber(hostSizes)
	rank, _ := firstNumber(rankNumbers)
	switch {
	case known && size > 1:
		return fmt.Errorf("%d processes were launched, and the MPI library sees only this one; %s", size, cure)
	case known:
		return nil
	case onHost > 1 || rank > 0:
		return fmt.Errorf("%d or more processes were launched, and the MPI library sees only this one; %s", max(onHost, rank+1), cure)
	case f == openMPI && launchedByPMI(), f == mpich && isSet("PMIX_RANK") && !launchedByPMI():
		return fmt.Errorf("another MPI's launcher started this process, so the MPI library cannot see any other ranks; %s", cure)
	}
	return nil
}
