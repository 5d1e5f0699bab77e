package build

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles a pattern at its first use, since most commands use none.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
