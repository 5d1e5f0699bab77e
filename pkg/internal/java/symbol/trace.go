package symbol

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Frame is one line of a stack trace, with what compilers and proxies add to names taken off.
type Frame struct {
	// Class is a binary name. It is empty for one of the JDK's proxies, which does not tell its interface.
	Class string
	// Method is empty for a lambda or an accessor that does not tell its method.
	Method string
	Line   int // 0 if it has none
	// Lambda and Proxy say that the frame is that of a lambda in Method, or of a proxy's copy of it.
	Lambda, Proxy bool
	// Exception is the line that heads the frame's part of the trace, and Cause counts
	// the lines "Caused by" before it.
	Exception string
	Cause     int
}

var (
	// A frame may have a loader and a module before its class, and a hidden class an address after it.
	framePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\bat\s+|^\s*)(?:[\w.@-]*/)*([\pL\pN_$.]+)(?:/(?:0x)?[0-9a-f]+)?\.([\pL\pN_$-]+|<(?:cl)?init>)` +
			`\((?:[\pL\pN_$ -]+\.(?:java|kt|scala|groovy)|<generated>|Unknown Source|Native Method)(?::(-?\d+))?\)`)
	})
	proxySuffix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:_?\$\$(?:SpringCGLIB|EnhancerBy|_jvst|_Weld|Owb)|\$(?:HibernateProxy|MockitoMock|ByteBuddy)\$|\$Proxy\$_).*$`)
	})
	jdkProxy      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\.)\$Proxy\d+$`) })
	exceptionLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:Caused by|Suppressed):|[\w.](?:Exception|Error|Throwable)\b`)
	})
	compilerMethod = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(lambda|access)\$(?:([^$]*[^$\d][^$]*)\$)?[\da-f$]+$`)
	})
)

// IsFrame reports whether a text is, or holds, a frame of a stack trace. The name of a
// proxy's method or of a lambda counts as one, even with no place after it.
func IsFrame(text string) bool { return len(ParseTrace(text)) > 0 }

// ParseTrace returns the frames in a text, in order. Its lines may have a log's prefix,
// or have lost their line ends.
func ParseTrace(text string) (frames []Frame) {
	if !strings.Contains(text, "(") {
		return bareFrame(strings.TrimSpace(text))
	}
	exception, cause, framed := "", 0, true
	head := func(line string) {
		line = strings.TrimSpace(line)
		if causedBy := strings.Index(line, "Caused by:"); causedBy >= 0 {
			exception, cause, framed = line[causedBy:], cause+1, false
		} else if framed && exceptionLine().MatchString(line) {
			exception, framed = line, false
		}
	}
	for line := range strings.Lines(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(text)) {
		matches, end := framePattern().FindAllStringSubmatchIndex(line, -1), 0
		if matches == nil {
			head(line)
		}
		for _, at := range matches {
			if before := line[end:at[0]]; len(frames) == 0 && exception == "" || strings.Contains(before, "Caused by:") {
				head(before)
			}
			frame := newFrame(line[at[2]:at[3]], line[at[4]:at[5]])
			if at[6] >= 0 && !frame.Proxy {
				number, _ := strconv.Atoi(line[at[6]:at[7]])
				frame.Line = max(number, 0)
			}
			frame.Exception, frame.Cause = exception, cause
			frames, end, framed = append(frames, frame), at[1], true
		}
	}
	return frames
}

// bareFrame reads "shop.Order.lambda$total$1" or "shop.Order$$SpringCGLIB$$0#total".
func bareFrame(name string) []Frame {
	i := strings.LastIndexAny(name, ".#")
	if i <= 0 || strings.ContainsAny(name, " \n:/") {
		return nil
	}
	if frame := newFrame(name[:i], name[i+1:]); frame.Method != "" && (frame.Lambda || frame.Proxy) {
		return []Frame{frame}
	}
	return nil
}

func newFrame(class, method string) Frame {
	f := Frame{Class: proxySuffix().ReplaceAllString(class, ""), Method: method}
	if jdkProxy().MatchString(class) {
		f.Class = ""
	}
	f.Proxy = f.Class != class
	if made := compilerMethod().FindStringSubmatch(method); made != nil {
		f.Lambda, f.Method = made[1] == "lambda", made[2]
		switch f.Method {
		case "new":
			f.Method = Constructor
		case "static":
			f.Method = ClassInitializer
		case "null": // as javac 8 names a lambda in a lambda
			f.Method = ""
		}
	}
	return f
}
