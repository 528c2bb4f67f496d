//go:build !linux

package large

func adviseHugePages([]byte) {}
