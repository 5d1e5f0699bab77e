package compiler

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/classfile"
)

// compileSources has javac compile some of the unit's sources into its scratch folder,
// against the classes of the rest.
func (c *Compiler) compileSources(ctx context.Context, u *unit, names []string) (javacRun, error) {
	if err := emptyFolder(c.javac.scratch()); err != nil {
		return javacRun{}, err
	}
	args := append(c.plan.javacArgs(u, true), "-d", c.javac.scratch())
	if u.lombok != "" {
		args = append(args, "-processorpath", u.lombok, "-processor", lombokProcessor)
	} else {
		args = append(args, "-proc:none")
	}
	if u.descriptor != "" && !slices.Contains(names, u.descriptor) {
		names = append(slices.Clip(names), u.descriptor)
	}
	return c.javac.run(ctx, u, args, names)
}

// takeClasses replaces the classes of some sources with those that javac wrote to dir. Old
// lists classes of theirs that their names may not lead to. It returns the source of each
// new class, and the class files that it wrote or removed.
func (u *unit) takeClasses(dir string, names, old []string) (owners map[string]string, replaced []string, err error) {
	byBase, stale := map[string][]string{}, map[string]bool{}
	listings := map[string][]os.DirEntry{}
	markStale := func(class string) {
		folder, stem := path.Dir(class), strings.TrimSuffix(path.Base(class), ".class")
		if _, listed := listings[folder]; !listed {
			listings[folder], _ = os.ReadDir(u.abs(folder))
		}
		for _, entry := range listings[folder] {
			if name := entry.Name(); name == stem+".class" || strings.HasPrefix(name, stem+"$") {
				stale[path.Join(folder, name)] = true
			}
		}
	}
	for _, name := range names {
		byBase[path.Base(name)] = append(byBase[path.Base(name)], name)
		markStale(classOf(name))
	}
	for _, class := range old {
		stale[class] = true
	}
	owners = map[string]string{}
	for _, file := range filesBelow(dir) {
		class := path.Join(classesFolder, file)
		if candidates := byBase[sourceFileOf(filepath.Join(dir, file))]; len(candidates) > 0 {
			inPackage := slices.IndexFunc(candidates, func(name string) bool { return path.Dir(classOf(name)) == path.Dir(class) })
			owners[class] = candidates[max(0, inPackage)]
			markStale(class)
		}
	}
	for class := range stale {
		// A name with a dollar sign may be another source's.
		if byBase[sourceFileOf(u.abs(class))] != nil {
			if err := os.Remove(u.abs(class)); err != nil {
				return nil, nil, err
			}
		}
	}
	for class := range owners {
		file := strings.TrimPrefix(class, classesFolder+"/")
		if err := cmp.Or(os.MkdirAll(filepath.Dir(u.abs(class)), 0o700), os.Rename(filepath.Join(dir, file), u.abs(class))); err != nil {
			return nil, nil, err
		}
		stale[class] = true
	}
	return owners, slices.Collect(maps.Keys(stale)), nil
}

// sourceFileOf returns the base name of the source that a class file names, or "".
func sourceFileOf(abs string) string {
	var class classfile.Class
	content, _ := os.ReadFile(abs)
	if class.Parse(content) != nil || class.SourceFile == 0 {
		return ""
	}
	return string(class.UTF8(class.SourceFile))
}
