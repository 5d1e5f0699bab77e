// Jatlas gives exact answers about a Java project: where a type is, what its
// source says, who calls what, and what a change affects. Run "jatlas help".
package main

import (
	"os"

	"jatlas/pkg/cli"
)

func main() { os.Exit(cli.Main()) }
