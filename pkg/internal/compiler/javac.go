package compiler

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"jatlas/internal/process"
	"jatlas/jdtls"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

//go:embed JavacWorker.java
var workerSource []byte

// A javacPool keeps one JVM for each JDK whose javac has been needed, since a new
// one would take longer to start than to do most jobs.
type javacPool struct {
	dir      string
	working  string // the JVMs' working folder
	writable string
	log      io.Writer

	mu      sync.Mutex
	workers map[string]*javacWorker // by the JDK's home
}

// A javacWorker runs JavacWorker.java, which describes the messages.
type javacWorker struct {
	process  *process.Process
	requests io.Writer
	replies  *bufio.Reader
}

// A javacRun is how one run of javac ended.
type javacRun struct {
	errors []javacError
	// asked and loaded have the base names of the resources that processors asked their
	// Filer and their class loader for.
	asked, loaded []string
	// failure says why javac did not end in good order, or is "".
	failure string
	// died says that its JVM ended, which another try may not repeat.
	died bool
}

// cause says why javac did not compile all, or is "".
func (r javacRun) cause() string {
	if r.failure == "" && len(r.errors) > 0 {
		return cmp.Or(r.errors[0].Message, r.errors[0].code)
	}
	return r.failure
}

type javacError struct {
	project.Diagnostic
	name string // of the file in the unit; absolute for another file; or ""
	code string
}

func (e *javacError) byProcessor() bool { return e.code == "compiler.err.proc.messager" }

// unresolved reports whether the error is about a name, which does not stop processors.
func (e *javacError) unresolved() bool {
	return strings.HasPrefix(e.code, "compiler.err.cant.resolve") || e.code == "compiler.err.doesnt.exist"
}

// scratch is a folder for the output of one run.
func (p *javacPool) scratch() string { return filepath.Join(p.dir, "output") }

// run has the javac of the unit's JDK compile some of its sources. It fails only
// if ctx ends or the pool is stopped.
func (p *javacPool) run(ctx context.Context, u *unit, args, names []string) (javacRun, error) {
	w, err := p.worker(ctx, u.jdk)
	if err != nil {
		return javacRun{failure: err.Error(), died: true}, ctx.Err()
	}
	defer context.AfterFunc(ctx, w.process.Kill)()
	var files []string
	for _, name := range names {
		files = append(files, u.abs(name))
	}
	run, err := w.compile(args, files)
	for i, e := range run.errors {
		if name, ok := u.nameOf(e.name); ok {
			run.errors[i].name = name
		}
	}
	if err == nil && ctx.Err() == nil {
		return run, nil
	}
	w.process.Kill()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.workers[u.jdk.Home] != w {
		return javacRun{}, errors.New("javac was stopped")
	}
	delete(p.workers, u.jdk.Home)
	return javacRun{failure: "its JVM ended unexpectedly", died: true}, ctx.Err()
}

func (w *javacWorker) compile(args, files []string) (run javacRun, err error) {
	request := slices.Concat([]string{strconv.Itoa(len(args))}, args, []string{strconv.Itoa(len(files))}, files)
	if _, err := io.WriteString(w.requests, strings.Join(request, "\x00")+"\x00"); err != nil {
		return run, err
	}
	next := func() string {
		var field string
		if err == nil {
			field, err = w.replies.ReadString(0)
		}
		return strings.TrimSuffix(field, "\x00")
	}
	for next() == "error" {
		e := javacError{name: next(), code: next()}
		line, _ := strconv.Atoi(next())
		column, _ := strconv.Atoi(next())
		e.Diagnostic = project.Diagnostic{Line: max(line, 1), Column: max(column, 1), Severity: project.Error, Message: strings.Join(strings.Fields(next()), " ")}
		run.errors = append(run.errors, e)
	}
	names := func() []string { return strings.FieldsFunc(next(), func(r rune) bool { return r == '/' }) }
	run.failure, run.asked, run.loaded = next(), names(), names()
	return run, err
}

// javacPackages are the parts of javac that processors such as Lombok reach into.
var javacPackages = []string{"api", "code", "comp", "file", "jvm", "main", "model", "parser", "processing", "tree", "util"}

func (p *javacPool) worker(ctx context.Context, jdk jdtls.JDK) (*javacWorker, error) {
	p.mu.Lock()
	w := p.workers[jdk.Home]
	p.mu.Unlock()
	if w != nil {
		return w, nil
	}
	main, err := p.install(ctx, jdk)
	if err != nil {
		return nil, err
	}
	temp := filepath.Join(p.dir, "tmp")
	if err := errors.Join(os.MkdirAll(temp, 0o700), os.MkdirAll(p.working, 0o700)); err != nil {
		return nil, err
	}
	args := []string{
		"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr", "-Xms32m", "-Xss16m",
		"-XX:SoftRefLRUPolicyMSPerMB=50", "-Duser.language=en", "-Dfile.encoding=UTF-8", "-Djava.io.tmpdir=" + temp,
	}
	if jdk.Major > 8 {
		args = append(args, "-Xlog:disable")
		for _, pkg := range javacPackages {
			args = append(args, "--add-opens=jdk.compiler/com.sun.tools.javac."+pkg+"=ALL-UNNAMED")
		}
	}
	cmd := p.command(jdk, "java", append(args, main...)...)
	cmd.Dir, w = p.working, &javacWorker{}
	if w.requests, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.replies = bufio.NewReader(replies)
	if w.process, err = process.Start(cmd, []string{p.writable}); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.workers == nil {
		p.workers = map[string]*javacWorker{}
	}
	p.workers[jdk.Home] = w
	return w, nil
}

// install returns the arguments with which a JDK's java runs the worker. One that can is given
// its source, since compiling that warms the same javac. For another it is compiled, once.
func (p *javacPool) install(ctx context.Context, jdk jdtls.JDK) ([]string, error) {
	const runsSourceSince = 11
	if !jdk.Compiler {
		return nil, fmt.Errorf("the Java in %s has no compiler", jdk.Home)
	}
	dir := filepath.Join(p.dir, fmt.Sprint(jdk.Major, "-", checkout.Sum(workerSource).String()[:8]))
	file, main := filepath.Join(dir, "JavacWorker.java"), []string{"-cp", dir, "JavacWorker"}
	if err := writeFile(file, workerSource); err != nil {
		return nil, err
	}
	if jdk.Major >= runsSourceSince {
		return []string{"-cp", dir, file}, nil
	}
	if sourceFileOf(filepath.Join(dir, "JavacWorker.class")) != "" {
		return main, nil
	}
	cmd := p.command(jdk, "javac", "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData", "-cp", dir, "-d", dir, file)
	return main, process.Run(ctx, cmd, []string{p.writable})
}

func (p *javacPool) command(jdk jdtls.JDK, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(jdk.Home, "bin", program), args...)
	cmd.Dir, cmd.Stderr = p.dir, p.log
	cmd.Env = append(cmd.Environ(), "LC_ALL="+process.UTF8Locale())
	return cmd
}

// stop ends the JVMs. Work that is using one fails.
func (p *javacPool) stop() {
	p.mu.Lock()
	workers := p.workers
	p.workers = nil
	p.mu.Unlock()
	for _, w := range workers {
		w.process.Kill()
	}
}

// joinPath spells entries as one of javac's paths.
func (p *plan) joinPath(entries []project.Entry) string {
	var paths []string
	for _, entry := range entries {
		if other := p.byID[entry.Compilation]; other != nil {
			paths = append(append(paths, other.abs(classesFolder)), other.extras()...)
		} else if abs := p.libraryPath(entry); abs != "" {
			paths = append(paths, abs)
		}
	}
	return strings.Join(paths, pathSeparator)
}

const pathSeparator = string(filepath.ListSeparator)

// javacArgs returns the unit's arguments, but for its outputs and processors. With
// ownClasses set, sources that are not given are read from the unit's class files.
func (p *plan) javacArgs(u *unit, ownClasses bool) []string {
	c := u.compilation
	args := slices.Concat(u.flags.common, []string{
		"-encoding", "UTF-8", "-g", "-nowarn", "-Xlint:none", "-implicit:none", "-Xmaxerrs", "100000",
		"-XDshould-stop.ifError=FLOW", "-XDshouldStopPolicyIfError=FLOW",
	})
	if level := strconv.Itoa(min(c.Release, u.jdk.Major)); !u.flags.hasLevel {
		args = append(args, "-source", level)
		if !slices.Contains(args, "-target") && !slices.Contains(args, "--target") {
			args = append(args, "-target", level)
		}
	}
	var own []project.Entry
	if ownClasses {
		own = append(own, project.Entry{Path: u.abs(classesFolder)})
	}
	for _, folder := range u.extras() {
		own = append(own, project.Entry{Path: folder})
	}
	module := u.moduleName()
	if module == "" {
		for _, export := range u.flags.exportsTo("ALL-UNNAMED") {
			args = append(args, "--add-exports", export)
		}
		if len(c.ModulePath) == 0 && len(c.Patches) == 0 {
			args = append(args, u.flags.modules...)
		}
		return append(args, "-classpath", p.joinPath(slices.Concat(own, u.visible())))
	}
	args = append(args, u.flags.modules...)
	var modules []project.Entry
	for _, entry := range c.ModulePath {
		if other := p.byID[entry.Compilation]; other != nil {
			entry = project.Entry{Path: other.abs(classesFolder)}
		}
		modules = append(modules, entry)
	}
	if len(modules) > 0 {
		args = append(args, "--module-path", p.joinPath(modules))
	}
	patches := map[string][]project.Entry{}
	maps.Copy(patches, c.Patches)
	patches[module] = slices.Concat(own, patches[module])
	for name, entries := range patches {
		if len(entries) > 0 {
			args = append(args, "--patch-module", name+"="+p.joinPath(entries))
		}
	}
	return append(args, "-classpath", p.joinPath(c.Classpath))
}

var moduleHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bmodule\s+([^\s{}()]+)\s*\{`) })

// moduleName returns the name in the unit's descriptor, or "".
func (u *unit) moduleName() string {
	if u.descriptor == "" {
		return ""
	}
	content, _ := os.ReadFile(u.abs(u.descriptor))
	var code strings.Builder
	for text := string(content); text != ""; {
		token := nextToken(text)
		if text = text[len(token):]; token[0] == '/' {
			token = " "
		}
		code.WriteString(token)
	}
	if match := moduleHeader().FindStringSubmatch(code.String()); match != nil {
		return match[1]
	}
	return ""
}
