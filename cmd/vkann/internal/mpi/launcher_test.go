package mpi

import (
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestALibraryThatMissesItsLauncherIsRefused(t *testing.T) {
	for _, c := range []struct {
		library           family
		environment, want string
	}{
		{openMPI, "", ""},
		{mpich, "", ""},
		{mpich, "PMI_PORT=host:1 PMI_ID=0 MPI_LOCALNRANKS=1", ""},
		{mpich, "PMI_PORT=host:1 PMI_ID=0 MPI_LOCALNRANKS=1 SLURM_STEP_NUM_TASKS=4", ""},
		{openMPI, "OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0 SLURM_STEP_NUM_TASKS=4", ""},
		{openMPI, "PMI_SIZE=1 PMI_RANK=0", ""},
		{openMPI, "PMI_SIZE=3", "3 processes were launched"},
		{mpich, "SLURM_STEP_NUM_TASKS=2", "2 processes were launched"},
		{openMPI, "PMI_PORT=host:1 PMI_ID=0 MPI_LOCALNRANKS=2", "2 or more processes"},
		{openMPI, "PMI_PORT=host:1 PMI_ID=0 MPI_LOCALNRANKS=2 SLURM_STEP_NUM_TASKS=1", "2 or more processes"},
		{standard, "PMI_PORT=host:1 PMI_ID=2 MPI_LOCALNRANKS=1", "3 or more processes"},
		{openMPI, "PMI_PORT=host:1 PMI_ID=0 MPI_LOCALNRANKS=1", "another MPI's launcher"}, // the other ranks may be on other hosts
		{mpich, "PMIX_RANK=0", "another MPI's launcher"},
	} {
		t.Run(c.environment, func(t *testing.T) {
			for _, name := range slices.Concat(jobSizes, hostSizes, rankNumbers, []string{"PMI_PORT"}) {
				t.Setenv(name, "")
			}
			for variable := range strings.FieldsSeq(c.environment) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			if c.want == "" {
				expect.Equal(t, checkAlone(c.library), nil)
			} else {
				expect.Refused(t, checkAlone(c.library), c.want)
			}
		})
	}
}
