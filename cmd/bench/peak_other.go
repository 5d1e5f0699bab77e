//go:build !linux

package main

import "os"

// peakMB lets the command compile here; main refuses to run.
func peakMB(*os.ProcessState) float64 { return 0 }
