package compiler

import (
	"slices"
	"strings"
)

// flags are the recorded arguments of javac, sorted by what they are for.
type flags struct {
	// common bear on what is accepted and written, whatever the paths.
	common []string
	// modules bear on how modules are resolved, and exports holds the values of
	// --add-exports among them.
	modules, exports []string
	// processors are those named by -processor, and proc is the value of -proc.
	processors []string
	proc       string

	hasLevel, release, preview, parameters, processorOptions bool
}

// checkFlags start the arguments that only add checks or say how javac runs and
// reports. What a build refuses because of them is still Java.
var checkFlags = []string{
	"-Werror", "-Xlint", "-Xdoclint", "-Xplugin", "-Xep", "-J", "-g", "-nowarn", "-deprecation", "-verbose", "-implicit",
	"-Xdiags", "-XDrawDiagnostics", "-XDshould-stop", "--should-stop", "-XDcompilePolicy", "-Xprefer",
}

func parseFlags(args []string) (f flags) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, joined, isJoined := strings.Cut(arg, "=")
		value := func() string {
			if isJoined || i+1 == len(args) {
				return joined
			}
			i++
			return args[i]
		}
		switch name {
		case "--release", "-source", "--source":
			f.hasLevel, f.release = true, f.release || name == "--release"
			f.common = append(f.common, name, value())
		case "--add-exports":
			export := value()
			f.exports, f.modules = append(f.exports, export), append(f.modules, name, export)
		case "--add-reads", "--add-modules", "--limit-modules", "--module-version":
			f.modules = append(f.modules, name, value())
		case "-processor":
			f.processors = strings.Split(value(), ",")
		case "-Xmaxerrs", "-Xmaxwarns", "-Xstdout", "--add-opens", "--module-source-path", "--doclint-format":
			value()
		default:
			if mode, ok := strings.CutPrefix(arg, "-proc:"); ok {
				f.proc = mode
			} else if !slices.ContainsFunc(checkFlags, func(prefix string) bool { return strings.HasPrefix(arg, prefix) }) {
				f.common = append(f.common, arg)
			}
			f.preview = f.preview || arg == "--enable-preview"
			f.parameters = f.parameters || arg == "-parameters"
			f.processorOptions = f.processorOptions || strings.HasPrefix(arg, "-A")
		}
	}
	return f
}

// exportsTo returns the values of --add-exports with another module as their target.
func (f *flags) exportsTo(target string) (exports []string) {
	for _, export := range f.exports {
		pkg, _, _ := strings.Cut(export, "=")
		exports = append(exports, pkg+"="+target)
	}
	return exports
}
