package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"jatlas/jdtls"
)

// stockLauncher stands in for java. It takes out the flags that jatlas tunes,
// which leaves the command line of JDT.LS's own bin/jdtls. The size of the common
// pool stays, since without it the server can deadlock on two cores.
const stockLauncher = `#!/bin/sh
for flag do
	shift
	case $flag in
	-XX:* | -Xm* | -Dlog.level=*) ;;
	*) set -- "$@" "$flag" ;;
	esac
done
exec "$STOCK_JAVA" -Xms1G "$@"
`

// symbolPoll is the wait between two searches of a server that is starting.
const symbolPoll = 50 * time.Millisecond

// tuned returns the options that launch JDT.LS on dir as jatlas does.
func (b *bench) tuned(dir string) jdtls.Options {
	return jdtls.Options{
		Home: b.server, JavaHome: b.java.Home, Folders: []string{dir},
		Data: b.folder("jdtls"), SharedIndex: filepath.Join(b.work, "shared-index"),
	}
}

// stock returns the options that launch JDT.LS on dir as it is shipped.
func (b *bench) stock(dir string) jdtls.Options {
	options := b.tuned(dir)
	options.JavaHome, options.SharedIndex = b.folder("stock-java"), ""
	check(os.Chmod(writeFile(options.JavaHome, "bin/java", stockLauncher), 0o755))
	options.Env = []string{"STOCK_JAVA=" + b.tool("java")}
	options.Settings = map[string]any{"java.autobuild.enabled": true}
	return options
}

// kill closes a server without waiting for it to save its indexes.
func kill(server *jdtls.Server) {
	ended, end := context.WithCancel(context.Background())
	end()
	server.Close(ended)
}

// awaitSymbol returns the file of a type, as soon as the server finds it.
func (b *bench) awaitSymbol(server *jdtls.Server, container, name string) (path string) {
	b.await("JDT.LS to find "+name, symbolPoll, func() bool {
		symbols := must(server.Symbols(b.ctx, name, true))
		i := slices.IndexFunc(symbols, func(s jdtls.Symbol) bool { return s.Name == name && s.Container == container })
		if i >= 0 {
			path = symbols[i].Location.Path
		}
		return i >= 0
	})
	return path
}

// declaration finds the name of the method that is declared on one of the lines
// from first to last.
func declaration(path, method string, first, last int) (jdtls.Position, bool) {
	// A type and the name, with nothing before them that only code would have.
	pattern := regexp.MustCompile(`^([^=(*/]*[\w>\]] +)` + regexp.QuoteMeta(method) + ` *\(`)
	lines := strings.Split(string(must(os.ReadFile(path))), "\n")
	for i := max(first, 1) - 1; i < min(last, len(lines)); i++ {
		if match := pattern.FindStringSubmatch(lines[i]); match != nil && !strings.Contains(match[1], "return ") {
			return jdtls.Position{Line: i + 1, Column: len(match[1]) + 1}, true
		}
	}
	return jdtls.Position{}, false
}
