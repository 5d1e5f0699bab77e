package process

import (
	"cmp"
	"os"
	"runtime"
)

// UTF8Locale is an LC_ALL in which a JVM can open every path. In an ASCII locale, a
// build under a non-ASCII path fails, or succeeds and writes nothing.
func UTF8Locale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

// InASCIILocale reports whether the user has chosen no locale, or the plain one.
func InASCIILocale() bool {
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "C")
	return runtime.GOOS != "windows" && (locale == "C" || locale == "POSIX")
}
