package framework

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/java/symbol"
)

// This file reads routes and statements from the text of a revision that is not compiled.

var (
	pathArgument = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^[^(]*\(|\b(?:value|path)\s*=)\s*(\{(?:\s*"[^"]*"\s*,?)*\s*\}|"[^"]*"|[\w.]+\s*[,)])`)
	})
	quotedText   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]*)"`) })
	verbArgument = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[^"/\w](GET|POST|PUT|DELETE|PATCH|HEAD|OPTIONS)\b`)
	})
)

// RoutesInSource returns the labels that the annotations of a class and of one of its
// methods give, as they are written. A constant is left as its name.
func RoutesInSource(ofClass, ofMethod []string) (labels []string) {
	_, prefixes := mappingInSource(ofClass)
	verbs, paths := mappingInSource(ofMethod)
	for _, verb := range verbs {
		for _, prefix := range orElse(prefixes, "") {
			for _, path := range orElse(paths, "") {
				labels = append(labels, verb+" "+rooted(springPath(prefix, path)))
			}
		}
	}
	return labels
}

func mappingInSource(annotations []string) (verbs, paths []string) {
	for _, text := range annotations {
		name, _, _ := strings.Cut(strings.TrimPrefix(text, "@"), "(")
		name = symbol.SimpleName(strings.TrimSpace(name))
		verb := strings.ToUpper(strings.TrimSuffix(name, "Mapping"))
		switch {
		case name == "RequestMapping":
			for _, match := range verbArgument().FindAllStringSubmatch(text, -1) {
				verbs = append(verbs, match[1])
			}
			verbs = orElse(verbs, anyVerb)
		case verbArgument().MatchString(" "+verb) && (name == verb || strings.HasSuffix(name, "Mapping")):
			verbs = append(verbs, verb)
		case name != "Path":
			continue
		}
		if match := pathArgument().FindStringSubmatch(text); match != nil && !strings.ContainsAny(match[1], `{"`) {
			paths = append(paths, strings.TrimRight(match[1], ",) "))
		} else if match != nil {
			for _, quoted := range quotedText().FindAllStringSubmatch(match[1], -1) {
				paths = append(paths, quoted[1])
			}
		}
	}
	return verbs, paths
}

// MayDeclareStatements reports whether [StatementsIn] can find any in such a file.
func MayDeclareStatements(file string) bool { return strings.HasSuffix(file, ".xml") }

// StatementsIn returns the statements of a mapper's XML by ID, each as a text that
// differs when the statement does, or a fragment or a result map that it uses.
func StatementsIn(data []byte) map[string]string {
	top, _ := parseXML(data, []string{"mapper"})
	if top == nil {
		return nil
	}
	namespace, shared := top.attribute("namespace"), map[string]*element{}
	for _, e := range top.children {
		if e.name == "sql" || e.name == "resultMap" {
			shared[qualify(namespace, e.attribute("id"))] = e
		}
	}
	statements := map[string]string{}
	for _, statement := range top.children {
		if !slices.Contains([]string{"select", "insert", "update", "delete"}, statement.name) {
			continue
		}
		var text strings.Builder
		for parts, i := statement.all(), 0; i < len(parts); i++ {
			fmt.Fprint(&text, parts[i].name, parts[i].attributes, strings.Fields(string(parts[i].text)))
			for _, attribute := range []string{"refid", "resultMap", "extends"} {
				if used := shared[qualify(namespace, parts[i].attribute(attribute))]; used != nil {
					parts = appendNew(parts, used.all()...)
				}
			}
		}
		statements[SQLPrefix+qualify(namespace, statement.attribute("id"))] = text.String()
	}
	return statements
}

// DeclaresStatement reports whether an annotation, as source spells it, holds a mapper's SQL.
func DeclaresStatement(annotation string) bool {
	return slices.Contains(statementAnnotations(), mybatis+symbol.SimpleName(annotation))
}
