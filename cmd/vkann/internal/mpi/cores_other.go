//go:build !linux

package mpi

func allowedCores() []int { return nil }
