// Command libvkann is the C library under the Python package: build it with -buildmode=c-shared. Package door has all that it
// does, and defines its requests and replies. They belong to one release, and are no interface for other programs.
//
// It is the only package that needs cgo, and a build without cgo passes over it.
package main

// #include <stdint.h>
import "C"

import (
	"time"
	"unsafe"

	"github.com/vkann/vkann/cmd/libvkann/internal/door"
)

var host = door.New()

// vkann_start begins a call beside the caller's thread. The caller numbers it, and keeps the arrays that the request names until vkann_end returns.
//
//export vkann_start
func vkann_start(call C.int64_t, request *C.char, length C.int64_t) {
	host.Start(int64(call), unsafe.Slice((*byte)(unsafe.Pointer(request)), length))
}

// vkann_wait waits some milliseconds for the call. It returns the reply, or else the progress so far, as text that ends in a zero byte.
// The reply and the arrays that it names last until vkann_end.
//
//export vkann_wait
func vkann_wait(call, milliseconds C.int64_t) *C.char {
	return (*C.char)(unsafe.Pointer(host.Wait(int64(call), time.Duration(milliseconds)*time.Millisecond)))
}

// vkann_end cancels the call if it is running, waits for it, and frees its reply.
//
//export vkann_end
func vkann_end(call C.int64_t) {
	host.End(int64(call))
}

func main() {}
