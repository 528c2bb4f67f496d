// Package mpi joins a job through the system's MPI, which it loads at run time: Open MPI, or one with the binary
// interface of MPICH or of the MPI 5 standard.
package mpi

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/internal/dl"
)

// family is a binary interface.
type family int

const (
	openMPI family = iota
	mpich
	standard // of MPI 5
)

// library has the functions, and the constants that they take.
type library struct {
	family
	constants
	initThread, finalize, abort, commRank, commSize uintptr
	allreduce, allgather, allgatherv, send, recv    uintptr
}

type constants struct{ world, double, byte, int, sum, inPlace, threadFunneled uintptr }

var constantsOf = map[family]constants{
	openMPI:  {inPlace: 1, threadFunneled: 1}, // its handles are the addresses of its variables
	mpich:    {world: 0x44000000, double: 0x4c00080b, byte: 0x4c00010d, int: 0x4c000405, sum: 0x58000003, inPlace: ^uintptr(0), threadFunneled: 1},
	standard: {world: 0x101, double: 0x214, byte: 0x247, int: 0x209, sum: 0x21, inPlace: 1, threadFunneled: 1024},
}

// libraryNames puts first the library that suits the launcher. $VKANN_MPI names one instead.
func libraryNames() []string {
	if name := os.Getenv("VKANN_MPI"); name != "" {
		return []string{name}
	}
	names := map[family][]string{openMPI: {"libmpi.so.40"}, mpich: {"libmpich.so.12", "libmpi.so.12"}, standard: {"libmpi_abi.so.1"}}
	if runtime.GOOS == "darwin" {
		names = map[family][]string{openMPI: {"libmpi.40.dylib"}, mpich: {"libmpi.12.dylib"}, standard: {"libmpi_abi.1.dylib"}}
	}
	if launchedByPMI() {
		return slices.Concat(names[mpich], names[standard], names[openMPI])
	}
	return slices.Concat(names[openMPI], names[mpich], names[standard])
}

func load() (*library, error) {
	var errs []error
	for _, name := range libraryNames() {
		loaded, err := dl.OpenGlobal(name)
		if errors.Is(err, dl.ErrLeftOut) {
			return nil, fmt.Errorf("MPI was %w", err)
		} else if err != nil {
			errs = append(errs, err)
			continue
		}
		l, err := bind(loaded)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be used: %w; name another library in $VKANN_MPI", name, err)
		}
		return l, nil
	}
	return nil, fmt.Errorf("no MPI library loads; install Open MPI or MPICH, load its module, or name its library in $VKANN_MPI:\n%w", errors.Join(errs...))
}

// familyOf tells the interfaces apart before MPI has started. A library of any other would crash on the first handle.
func familyOf(loaded dl.Library) (family, error) {
	has := func(symbol string) bool {
		_, err := loaded.Symbol(symbol)
		return err == nil
	}
	if getVersion, err := loaded.Symbol("MPI_Abi_get_version"); err == nil {
		var major, minor int32 // −1 from a library of MPI 5 that keeps its own interface
		dl.Call(getVersion, uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
		if major == 1 {
			return standard, nil
		} else if major > 1 {
			return 0, fmt.Errorf("it has version %d.%d of MPI's standard binary interface, and only version 1 is known", major, minor)
		}
	}
	switch {
	case has("ompi_mpi_comm_world"):
		return openMPI, nil
	case has("MPIR_Dup_fn"): // which MPICH's header names, so all that share its interface have it
		return mpich, nil
	}
	return 0, errors.New("it has the binary interface of neither Open MPI, MPICH nor the MPI 5 standard")
}

func bind(loaded dl.Library) (*library, error) {
	f, err := familyOf(loaded)
	if err != nil {
		return nil, err
	}
	l := &library{family: f, constants: constantsOf[f]}
	symbols := map[string]*uintptr{
		"MPI_Init_thread": &l.initThread, "MPI_Finalize": &l.finalize, "MPI_Abort": &l.abort, "MPI_Comm_rank": &l.commRank, "MPI_Comm_size": &l.commSize,
		"MPI_Allreduce": &l.allreduce, "MPI_Allgather": &l.allgather, "MPI_Allgatherv": &l.allgatherv, "MPI_Send": &l.send, "MPI_Recv": &l.recv,
	}
	if f == openMPI {
		symbols["ompi_mpi_comm_world"], symbols["ompi_mpi_op_sum"] = &l.world, &l.sum
		symbols["ompi_mpi_double"], symbols["ompi_mpi_byte"], symbols["ompi_mpi_int"] = &l.double, &l.byte, &l.int
	}
	for symbol, address := range symbols {
		if *address, err = loaded.Symbol(symbol); err != nil {
			return nil, err
		}
	}
	return l, nil
}
