package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A sample is one of the project's main files, picked at random.
type sample struct {
	*rand.Rand
	path, text, class string
	number            int // makes new names unique
	unused            func() []finding
}

type finding struct{ From string }

// A member is one that "describe" lists.
type member struct{ ID, Kind, Signature string }

func (m member) name() string {
	_, rest, _ := strings.Cut(m.ID, "#")
	name, _, _ := strings.Cut(rest, "(")
	return name
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

// choose returns the command of the n-th refactoring. The kinds take turns. Whether jatlas
// would offer it plays no part, except that what is deleted is code that "check" finds unused.
func (r *refactoringRun) choose(random *rand.Rand, n int) []string {
	kinds := []func(sample) []string{r.renameMember, r.changeSignature, moveType, deleteUnused, r.removeImports, renameType, r.renameMember}
	files := strings.Split(r.git("ls-files", "*src/main/java/*.java", ":!*-info.java"), "\n")
	unused := sync.OnceValue(func() []finding {
		var checked struct{ Findings []finding }
		r.reply(&checked, "check", "--unused", "--limit", "0")
		return checked.Findings
	})
	for try := range 1000 {
		s := sample{Rand: random, path: pick(random, files), number: n, unused: unused}
		_, below, _ := strings.Cut(s.path, "src/main/java/")
		s.text, s.class = string(must(os.ReadFile(filepath.Join(r.dir, s.path)))), strings.ReplaceAll(strings.TrimSuffix(below, ".java"), "/", ".")
		if command := kinds[(n+try/20)%len(kinds)](s); command != nil { // A kind may have run out of subjects.
			return command
		}
	}
	failf("%s has nothing to refactor", r.b.folderGiven)
	return nil
}

// written returns the members that a file spells out, but for those marked as overrides.
func (r *refactoringRun) written(s sample, kinds ...string) []member {
	var described struct{ Members []member }
	r.reply(&described, "describe", s.class, "--limit", "0")
	return slices.DeleteFunc(described.Members, func(m member) bool {
		name := regexp.QuoteMeta(m.name())
		isSpelled := regexp.MustCompile(`[\w>\]]\s+` + name + `\s*[(;=,]`).MatchString(s.text)
		return !slices.Contains(kinds, m.Kind) || !isSpelled || regexp.MustCompile(`@Override[^;{]*\b`+name+`\s*\(`).MatchString(s.text)
	})
}

func (r *refactoringRun) renameMember(s sample) []string {
	members := r.written(s, pick(s.Rand, []string{"method", "field"}))
	if len(members) == 0 {
		return nil
	}
	m := pick(s.Rand, members)
	if m.Kind == "field" { // Its name alone may also be that of a method.
		if at := regexp.MustCompile(`(?m)^\s*(private|protected|public|static|final)\b[^(\n]*\s` + m.name() + `\s*[;=]`).FindStringIndex(s.text); at != nil && strings.Contains(s.text, " "+m.name()+"(") {
			return []string{"rename", fmt.Sprint(s.path, ":", strings.Count(s.text[:at[1]], "\n")+1), fmt.Sprint(m.name(), "V", s.number)}
		}
	}
	return []string{"rename", m.ID, fmt.Sprint(m.name(), "V", s.number)}
}

func renameType(s sample) []string {
	return []string{"rename", s.class, fmt.Sprint(s.class[strings.LastIndexByte(s.class, '.')+1:], "V", s.number)}
}

func moveType(s sample) []string {
	return []string{"move", s.class, s.class[:strings.LastIndexByte(s.class, '.')+1] + "moved"}
}

// changeSignature adds a parameter, and may rename the method; or it swaps the first two.
func (r *refactoringRun) changeSignature(s sample) []string {
	methods := r.written(s, "method")
	if len(methods) == 0 {
		return nil
	}
	m := pick(s.Rand, methods)
	_, rest, _ := strings.Cut(m.Signature, m.name()+"(")
	params, name := splitParameters(rest[:max(0, strings.LastIndexByte(rest, ')'))]), m.name()
	var defaults []string
	if way := s.IntN(3); way == 0 && len(params) > 1 && !strings.Contains(params[1], "...") {
		params[0], params[1] = params[1], params[0]
	} else {
		if way == 1 {
			name = fmt.Sprint(name, "V", s.number)
		}
		added := fmt.Sprint("unit", s.number)
		params, defaults = slices.Insert(params, 0, "TimeUnit "+added), []string{"--default", added + "=TimeUnit.SECONDS"}
	}
	return append([]string{"signature", m.ID, name + "(" + strings.Join(params, ", ") + ")"}, defaults...)
}

func splitParameters(list string) (params []string) {
	depth, start := 0, 0
	for i, c := range list + "," {
		switch {
		case c == '<' || c == '(':
			depth++
		case c == '>' || c == ')':
			depth--
		case c == ',' && depth == 0 && i > start:
			params, start = append(params, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return params
}

func deleteUnused(s sample) []string {
	if unused := s.unused(); len(unused) > 0 {
		return []string{"delete", pick(s.Rand, unused).From}
	}
	return nil
}

var singleImport = regexp.MustCompile(`(?m)^import [\w. ]+;\r?\n`)

// removeImports takes up to three from a file, for "fix" to put back.
func (r *refactoringRun) removeImports(s sample) []string {
	imports := singleImport.FindAllString(s.text, -1)
	if len(imports) == 0 {
		return nil
	}
	for range 3 {
		s.text = strings.Replace(s.text, pick(s.Rand, imports), "", 1)
	}
	writeFile(r.dir, s.path, s.text)
	return []string{"fix", s.path}
}
