//go:build !purego

package simd

// Go itself requires NEON on arm64, so there is nothing to detect.
func init() { useAssembly("NEON") }
