// Package mpi joins a job through the system's MPI, which it loads at run time: Open MPI, or one with MPICH's binary interface.
package mpi

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/vkann/vkann/internal/dl"
)

// library has the functions, and the handles that they take.
type library struct {
	initThread, finalize, abort, commRank, commSize uintptr
	allreduce, allgather, allgatherv, send, recv    uintptr

	world, double, byte, int, sum, inPlace uintptr
}

// libraryNames puts first the library that suits the launcher. $VKANN_MPI names one instead.
func libraryNames() []string {
	if name := os.Getenv("VKANN_MPI"); name != "" {
		return []string{name}
	}
	openMPI, mpich := []string{"libmpi.so.40"}, []string{"libmpich.so.12", "libmpi.so.12"}
	if runtime.GOOS == "darwin" {
		openMPI = []string{"libmpi.40.dylib", "/opt/homebrew/lib/libmpi.40.dylib", "/usr/local/lib/libmpi.40.dylib"}
		mpich = []string{"libmpi.12.dylib", "/opt/homebrew/lib/libmpi.12.dylib", "/usr/local/lib/libmpi.12.dylib"}
	}
	if os.Getenv("PMI_SIZE") != "" && os.Getenv("OMPI_COMM_WORLD_SIZE") == "" {
		return slices.Concat(mpich, openMPI)
	}
	return slices.Concat(openMPI, mpich)
}

func load() (*library, error) {
	var errs []error
	for _, name := range libraryNames() {
		loaded, err := dl.OpenGlobal(name)
		if errors.Is(err, dl.ErrLeftOut) {
			return nil, fmt.Errorf("MPI was %w", err)
		} else if err == nil {
			return bind(loaded, name)
		}
		errs = append(errs, err)
	}
	return nil, fmt.Errorf("no MPI library loads; install Open MPI or MPICH, load its module, or name its library in $VKANN_MPI:\n%w", errors.Join(errs...))
}

func bind(loaded dl.Library, name string) (*library, error) {
	// MPICH's handles are these constants, and Open MPI's are the addresses of its variables.
	l := &library{world: 0x44000000, double: 0x4c00080b, byte: 0x4c00010d, int: 0x4c000405, sum: 0x58000003, inPlace: ^uintptr(0)}
	symbols := map[string]*uintptr{
		"MPI_Init_thread": &l.initThread, "MPI_Finalize": &l.finalize, "MPI_Abort": &l.abort, "MPI_Comm_rank": &l.commRank, "MPI_Comm_size": &l.commSize,
		"MPI_Allreduce": &l.allreduce, "MPI_Allgather": &l.allgather, "MPI_Allgatherv": &l.allgatherv, "MPI_Send": &l.send, "MPI_Recv": &l.recv,
	}
	if _, err := loaded.Symbol("ompi_mpi_comm_world"); err == nil {
		symbols["ompi_mpi_comm_world"], symbols["ompi_mpi_op_sum"], l.inPlace = &l.world, &l.sum, 1
		symbols["ompi_mpi_double"], symbols["ompi_mpi_byte"], symbols["ompi_mpi_int"] = &l.double, &l.byte, &l.int
	}
	for symbol, address := range symbols {
		var err error
		if *address, err = loaded.Symbol(symbol); err != nil {
			return nil, fmt.Errorf("%s is neither Open MPI nor MPICH: %w", name, err)
		}
	}
	return l, nil
}
