package record

import (
	"path/filepath"
	"strings"

	"jatlas/pkg/internal/project"
)

// compilerArgs are javac's arguments, with those that name places taken out.
type compilerArgs struct {
	classpath, modulePath, processorPath []string
	hasProcessorPath                     bool
	patches                              map[string][]string
	generated, encoding                  string
	release                              int
	flags                                []string
}

func parseArgs(args []string) compilerArgs {
	parsed := compilerArgs{patches: map[string][]string{}}
	for i := 0; i < len(args); i++ {
		first := i
		name, joined, hasJoined := strings.Cut(args[i], "=")
		value := func() string {
			if hasJoined || i+1 == len(args) {
				return joined
			}
			i++
			return args[i]
		}
		switch name {
		case "-cp", "-classpath", "--class-path":
			parsed.classpath = splitPath(value())
		case "-p", "--module-path":
			parsed.modulePath = splitPath(value())
		case "-processorpath", "--processor-path", "--processor-module-path":
			parsed.processorPath, parsed.hasProcessorPath = splitPath(value()), true
		case "--patch-module":
			module, paths, _ := strings.Cut(value(), "=")
			parsed.patches[module] = append(parsed.patches[module], splitPath(paths)...)
		case "-s":
			parsed.generated = value()
		case "-encoding":
			parsed.encoding = value()
		case "-d", "-h", "-sourcepath", "--source-path":
			value()
		case "--release", "-source", "--source":
			parsed.release = project.ParseRelease(value())
			parsed.flags = append(parsed.flags, args[first:i+1]...)
		case "":
		default:
			parsed.flags = append(parsed.flags, args[i])
		}
	}
	return parsed
}

func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == filepath.ListSeparator })
}
