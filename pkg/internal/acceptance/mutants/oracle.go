package main

import (
	"context"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"jatlas/internal/junit"
	"jatlas/internal/process"
	"jatlas/pkg/internal/charset"
)

// A testName has no method if a report names none, as for a class's set-up.
type testName struct{ Class, Method string }

// An oracle runs all tests with the project's own build.
type oracle struct {
	dir     string
	command []string
	// before says of each test whether it fails with no change.
	before   map[testName]bool
	patience time.Duration
}

func newOracle(dir, own string) *oracle {
	o := &oracle{dir: dir, command: strings.Fields(own), patience: time.Hour}
	if _, err := os.Stat(filepath.Join(dir, "pom.xml")); own == "" && err == nil {
		o.command = []string{"mvn", "-B", "-q", "test", "-Dmaven.test.failure.ignore"}
	} else if own == "" {
		o.command = []string{"gradle", "--no-daemon", "--continue", "-q", "test"}
	}
	git(dir, "reset", "-q", "--hard")
	began := time.Now()
	if o.before = o.run(); len(o.before) == 0 {
		log.Fatalf("%v runs no test; see %s.log", o.command, dir)
	}
	o.patience = time.Minute + 2*time.Since(began)
	return o
}

// brokenBy returns the tests that fail only with the patch, or else why there is no telling.
func (o *oracle) brokenBy(patch string) (broken []testName, void string) {
	check(os.WriteFile(o.dir+".patch", []byte(patch), 0o644))
	git(o.dir, "apply", "--whitespace=nowarn", o.dir+".patch")
	defer git(o.dir, "reset", "-q", "--hard")
	after := o.run()
	if len(after) == 0 {
		return nil, "the build ran no test, or hung"
	}
	for test, failed := range after {
		if failed && !o.before[test] {
			broken = append(broken, test)
		}
	}
	return broken, ""
}

// methodName fits a case that is named for its method, with or without parameters.
var methodName = regexp.MustCompile(`^([a-z_][\w$]*)(?:[(\[{].*)?$`)

// run says of each test whether it failed.
func (o *oracle) run() map[testName]bool {
	for _, file := range o.reports() {
		check(os.Remove(file))
	}
	ctx, cancel := context.WithTimeout(context.Background(), o.patience)
	defer cancel()
	output := must(os.Create(o.dir + ".log"))
	defer output.Close()
	cmd := exec.Command(o.command[0], o.command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = o.dir, output, output
	if _ = process.Run(ctx, cmd, nil); ctx.Err() != nil { // Failing tests fail the build.
		return nil
	}
	failed := map[testName]bool{}
	for _, file := range o.reports() {
		for _, c := range must(junit.Decode(charset.NewXMLDecoder(must(os.ReadFile(file))))) {
			name := testName{Class: c.Class}
			if match := methodName.FindStringSubmatch(c.Name); match != nil && match[1] != "initializationError" && match[1] != "executionError" {
				name.Method = match[1]
			}
			failed[name] = failed[name] || c.Failed
		}
	}
	return failed
}

func (o *oracle) reports() (files []string) {
	check(filepath.WalkDir(o.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "TEST-") && strings.HasSuffix(path, ".xml") && !strings.Contains(path, "resources") {
			files = append(files, path)
		}
		return err
	}))
	return files
}
