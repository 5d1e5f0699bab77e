package project

import (
	"slices"
	"strings"
)

// OnlyDescribesCode reports whether an annotation processor writes nothing but a resource about the code.
func OnlyDescribesCode(processor string) bool {
	return slices.ContainsFunc([]string{
		"org.springframework.boot.configurationprocessor.", "org.springframework.boot.autoconfigureprocessor.", "org.springframework.context.index.processor.",
	}, func(prefix string) bool { return strings.HasPrefix(processor, prefix) })
}
