//go:build !linux

package main

import "os"

// These let the command compile here; main refuses to run.

func peakMB(*os.ProcessState) float64 { return 0 }
func adoptOrphans()                   {}
func reap(int)                        {}
func descendantsCPU() float64         { return 0 }
