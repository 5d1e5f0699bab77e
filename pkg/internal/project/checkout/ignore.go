package checkout

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A rule is one line of an ignore file, as gitignore(5) defines it.
type rule struct {
	pattern string
	// A path of the tree becomes relative to the rule's file by losing strip,
	// for a file inside the tree, or by gaining prefix, for one above it.
	strip, prefix string
	anchored      bool
	foldersOnly   bool
	negated       bool
}

// toolCaches are never a build's input, whether or not the project says so.
const toolCaches = "node_modules/\n.gradle/\n"

func parseRules(text, dir, prefix string) []rule {
	var rules []rule
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{prefix: prefix}
		if dir != "" {
			r.strip = dir + "/"
		}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.foldersOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		// doublestar has alternatives in braces, and lets "a/**" match "a". git does neither.
		r.pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		if strings.HasSuffix(r.pattern, "/**") {
			r.pattern += "/*"
		}
		if doublestar.ValidatePattern(r.pattern) {
			rules = append(rules, r)
		}
	}
	return rules
}

// ignores reports whether the last rule that matches a path ignores it.
func ignores(rules []rule, rel string, folder bool) bool {
	name := path.Base(rel)
	for _, r := range slices.Backward(rules) {
		subject := name
		if r.anchored {
			subject = r.prefix + strings.TrimPrefix(rel, r.strip)
		}
		if (folder || !r.foldersOnly) && doublestar.MatchUnvalidated(r.pattern, subject) {
			return !r.negated
		}
	}
	return false
}

func (w *walker) readRules(file, dir, prefix string) []rule {
	w.watch(file)
	if !StampOf(file).Regular {
		return nil
	}
	text, _ := os.ReadFile(file) // git too passes over an ignore file that it cannot read
	return parseRules(string(text), dir, prefix)
}

// repositoryRules returns the rules that hold throughout a repository whose
// top is at dir in the tree.
func (w *walker) repositoryRules(repo *repository, dir string) []rule {
	w.watch(filepath.Join(repo.gitDir, "index"))
	return slices.Concat(
		parseRules(toolCaches, dir, ""),
		w.readRules(repo.globalIgnoreFile(w.ctx), dir, ""),
		w.readRules(filepath.Join(repo.commonDir, "info", "exclude"), dir, ""))
}

// inheritRules gives the root the rules of the repository around it. A root
// that this repository ignores is no part of it, and inherits nothing.
func (w *walker) inheritRules(root *visitedFolder) {
	root.rules = parseRules(toolCaches, "", "")
	repo := repositoryAround(root.real)
	if repo == nil {
		return
	}
	rules, dir := w.repositoryRules(repo, ""), ""
	below, _ := filepath.Rel(repo.dir, root.real)
	if below = filepath.ToSlash(below); below != "." {
		for name := range strings.SplitSeq(below, "/") {
			rules = append(rules, w.readRules(filepath.Join(repo.dir, dir, ".gitignore"), dir, "")...)
			if dir = path.Join(dir, name); ignores(rules, dir, true) {
				return
			}
		}
		for i := range rules {
			rules[i].strip, rules[i].prefix = "", strings.TrimPrefix(below+"/", rules[i].strip)
		}
	}
	repo.dir = root.real
	w.listTracked(repo)
	root.rules, root.repo = rules, repo
}
