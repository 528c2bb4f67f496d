//go:build !(!nodl && (linux || darwin || windows) && (amd64 || arm64 || loong64 || ppc64le || riscv64 || (s390x && cgo)) && (cgo || !(android || ios)))

package dl

// Available says whether this build loads libraries.
const Available = false

// Open always fails.
func Open(string) (Library, error) { return 0, ErrLeftOut }

// OpenGlobal always fails.
func OpenGlobal(string) (Library, error) { return 0, ErrLeftOut }

// Symbol always fails.
func (Library) Symbol(string) (uintptr, error) { return 0, ErrLeftOut }

// Call cannot be reached without a library.
func Call(uintptr, ...uintptr) uintptr { panic(ErrLeftOut) }

// Bind cannot be reached without a library.
func Bind(any, uintptr) { panic(ErrLeftOut) }

// Callback cannot be reached without a library.
func Callback(any) uintptr { panic(ErrLeftOut) }
