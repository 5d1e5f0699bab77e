package symbol

import "strings"

// ClassesIn returns the classes that descriptors and generic signatures (JVMS
// 4.7.9.1) name, in order. Of a parameterized inner class it gives the outer.
func ClassesIn(signature string) (names []string) {
	for signature != "" {
		// A name ends at one of these, and a type parameter's at its colon.
		end := strings.IndexAny(signature, ";<:")
		if end < 0 {
			break
		}
		word := strings.TrimLeft(signature[:end], "()>[+-*^BCDFIJSZV")
		if signature[end] != ':' && strings.HasPrefix(word, "L") {
			names = append(names, strings.ReplaceAll(word[1:], "/", "."))
		}
		signature = signature[end+1:]
	}
	return names
}
