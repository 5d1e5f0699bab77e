package compiler

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// compile builds the units whose inputs have changed, and publishes the outcome.
// The caller has the turn, whose release stores the last record.
func (c *Compiler) compile(ctx context.Context, in Input) error {
	c.saveRecord() // of an earlier compile in this turn, before a new plan can drop its unit
	c.compiles.Add(1)
	defer c.underway.Store(nil)
	if err := c.withdraw(); err != nil {
		return err
	}
	if err := c.replan(ctx, in); err != nil {
		return err
	}
	// In a cycle, a unit sees what the ones after it declare only in the next round.
	const maxRounds = 4
	for round := range maxRounds {
		built := false
		for i, u := range c.plan.units {
			if c.plan.inputs(u) != u.Built || c.isUnfit(u.Report) {
				c.offer(in.Model, i)
				in.Progress.Report(notice.Progress{Stage: "compile", Message: "Compiling " + u.title(), Done: int64(i), Total: int64(len(c.plan.units))})
				if err := c.build(ctx, in, u, round > 0); err != nil {
					return err
				}
				built = true
			}
			k := newKey()
			k.add(u.settings, u.Declared)
			if !c.plan.cyclic {
				k.addHash("", u.seen())
			}
			u.api = k.sum()
		}
		if !built || !c.plan.cyclic {
			break
		}
	}
	return c.publish(in.Model)
}

// replan makes the plan fit the model, and gives each unit its record.
func (c *Compiler) replan(ctx context.Context, in Input) error {
	if c.plan != nil && c.plan.structure == in.Model.Structure {
		c.plan.follow(in.Model)
		return nil
	}
	p := c.newPlan(in.Model)
	p.follow(in.Model)
	for _, u := range p.units {
		if u.jdk.Home == "" {
			_, java, err := Toolchain(ctx, c.home, in.Offline, in.Progress)
			if err != nil {
				return err
			}
			u.jdk = java
		}
	}
	c.findLombok(ctx, in, p)
	if err := ctx.Err(); err != nil {
		return err
	}
	p.keySettings()
	if c.session != nil && !c.session.serves(p) {
		c.stop(ended())
	}
	records := map[string]*record{}
	for _, u := range p.units {
		if u.record = c.records[u.name]; u.record == nil {
			u.record = &record{}
			if err := os.RemoveAll(c.recordFile(u.name)); err != nil {
				return err
			}
		}
		records[u.name] = u.record
	}
	entries, _ := os.ReadDir(c.unitsDir())
	for _, entry := range entries {
		if name := entry.Name(); records[name] == nil {
			delete(c.records, name)
			if err := errors.Join(os.RemoveAll(c.recordFile(name)), os.RemoveAll(c.unitDir(name))); err != nil {
				return err
			}
		}
	}
	c.plan, c.records = p, records
	return nil
}

// seen covers all that the unit's compiler can see of other units.
func (u *unit) seen() checkout.Hash {
	k := newKey()
	for _, other := range u.upstream {
		k.addHash(other.name, other.api)
	}
	return k.sum()
}

// inputs covers all that a build of the unit is made from.
func (p *plan) inputs(u *unit) checkout.Hash {
	k := newKey()
	k.add(u.settings, u.descriptor, u.seen(), p.processorCode(u), p.resourcesRead(u, u.Processing))
	for _, root := range u.compilation.Roots {
		for _, file := range root.Files {
			k.addHash(file.Path, file.Hash)
		}
	}
	if b := u.compilation.Bytecode; b != nil {
		for _, file := range b.Sources {
			k.addHash(file.Path, file.Hash)
		}
	}
	return k.sum()
}

// build brings one unit's copies, generated sources and classes up to date. With
// again set, all of it is compiled.
func (c *Compiler) build(ctx context.Context, in Input, u *unit, again bool) error {
	c.saveRecord()
	if err := os.RemoveAll(c.recordFile(u.name)); err != nil {
		return err
	}
	full, untold := again || u.Settings != u.settings, u.untold
	u.Built, u.untold = checkout.Hash{}, true
	if err := u.prepare(); err != nil {
		return err
	}
	changed, agrees, err := u.copySources()
	if err != nil {
		return err
	}
	generated, err := c.process(ctx, u)
	if err != nil {
		return err
	}
	k := newKey()
	k.add(u.declarations(false), u.declarations(true), u.Processing.Classes)
	onlyBodies := u.Declared == k.sum() && u.Seen == u.seen()
	u.Declared, u.Seen, changed = k.sum(), u.seen(), append(changed, generated...)
	// No compiler knows which sources it compiled against a class that another wrote.
	others := u.writtenByOthers()
	for name := range u.Placed {
		full = full || others[name] == ""
	}

	var byJavac bool
	if c.sparesEclipse() {
		if byJavac, err = c.buildInJavac(ctx, u, changed, full || untold || !onlyBodies); err != nil {
			return err
		}
	}
	var failure string
	if full = full || u.Report.ByJavac; full || untold {
		changed = eclipseFolders
	}
	if byJavac {
		_, err = u.placeClasses(others)
	} else {
		failure, err = c.buildWithServer(ctx, in, u, changed, full, others)
	}
	if err == nil {
		err = u.keepGenerated()
	}
	if err != nil {
		return err
	}
	u.Settings, u.Report, u.untold = u.settings, c.report(u, failure), false
	u.Report.ByJavac = byJavac
	if agrees {
		u.Built = c.plan.inputs(u)
	}
	c.unsaved = u
	return nil
}

// buildWithServer has Eclipse compile the unit, and javac judge what that rejects. Others
// are the classes that neither writes. It returns why javac could not judge, or "".
func (c *Compiler) buildWithServer(ctx context.Context, in Input, u *unit, changed []string, full bool, others map[string]string) (failure string, err error) {
	var crash string
	if len(u.Sources) > 0 || u.Report.Serial != 0 {
		err = c.withServer(ctx, in, []*unit{u}, func(server *jdtls.Server) (err error) {
			crash, err = u.buildInEclipse(ctx, server, changed, full)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	placed, err := u.placeClasses(others)
	if err != nil {
		return "", err
	}
	replaced, failure, err := c.judge(ctx, u, crash)
	if err != nil {
		return "", err
	}
	restored, err := u.placeClasses(others) // where javac has replaced a class that a step rewrote
	if replaced = slices.Concat(replaced, placed, restored); err == nil && len(replaced) > 0 {
		err = c.withServer(ctx, in, []*unit{u}, func(server *jdtls.Server) error { return u.refresh(ctx, server, replaced...) })
	}
	return failure, err
}

// prepare makes the unit's folders. It empties them if nothing is known of them.
func (u *unit) prepare() error {
	if u.Settings == (checkout.Hash{}) && u.Sources == nil {
		for _, folder := range []string{sourcesFolder, generatedFolder, processedFolder, classesFolder, keptFolder} {
			if err := emptyFolder(u.abs(folder)); err != nil {
				return err
			}
		}
	}
	if u.Sources == nil {
		u.Sources = map[string]source{}
	}
	if u.Verdicts == nil {
		u.Verdicts = map[string]verdict{}
	}
	if u.Settings == u.settings {
		return nil
	}
	for _, folder := range u.sourceFolders() {
		if err := os.MkdirAll(u.abs(folder), 0o700); err != nil {
			return err
		}
	}
	return u.writeLombokConfigs()
}

// report puts together what the unit's compilers found. Failure says why javac
// could not judge, or is "".
func (c *Compiler) report(u *unit, failure string) report {
	r := report{Serial: time.Now().UnixNano(), Diagnostics: map[string][]project.Diagnostic{}}
	add := func(name string, d project.Diagnostic) {
		if s, known := u.Sources[name]; known {
			if d.Severity == project.Error { // Warnings are many, and are not the words of a tool.
				d.Message = c.scrub(d.Message)
			}
			r.Diagnostics[s.File] = append(r.Diagnostics[s.File], d)
		}
	}
	gap := func(note notice.Note) {
		r.Gaps = append(r.Gaps, project.Gap{Note: note, Compilations: []string{u.compilation.ID}})
	}
	for name := range u.Sources {
		for _, d := range u.standingProblems(name) {
			add(name, d)
		}
	}
	for name, list := range u.Processing.Errors {
		for _, d := range list {
			add(name, d)
		}
	}
	for name, s := range u.Sources {
		if s.Misread != "" {
			add(name, project.Diagnostic{Line: 1, Column: 1, Severity: project.Warning, Message: s.Misread + ". " + charset.Advice})
		}
	}
	for file, list := range r.Diagnostics {
		r.Diagnostics[file] = inOrder(list)
	}

	for _, name := range u.sourceNames(isGenerated) {
		file := checkout.File{Path: strings.TrimPrefix(name, generatedFolder+"/"), Hash: u.Sources[name].Hash, Size: u.Sources[name].Size}
		r.Generated = append(r.Generated, file)
	}
	if cause := u.Processing.Failure; cause != "" {
		gap(notice.Notef("processor-failed", "An annotation processor failed in %s, so what it generates may be missing: %s. Run your own build to see the whole error.", u.title(), c.brief(cause)))
	}
	if failure != "" {
		gap(notice.Notef("javac-failed", `javac could not check %s, so an error there may not be the code's: %s. Run "jatlas doctor" to check the JDK.`, u.title(), c.brief(failure)))
	}
	return r
}

// brief makes one line of a tool's message.
func (c *Compiler) brief(message string) string {
	const limit = 300
	message = strings.Join(strings.Fields(c.scrub(message)), " ")
	if len(message) > limit {
		message = strings.ToValidUTF8(message[:limit], "") + "…"
	}
	return strings.TrimSuffix(message, ".")
}

// classOf returns the name in the unit of the class that is named after a source.
func classOf(name string) string {
	parts := 3 // below sourcesFolder and a root's folder
	if isGenerated(name) {
		parts = 2
	}
	below := strings.SplitN(name, "/", parts)
	return path.Join(classesFolder, strings.TrimSuffix(below[len(below)-1], ".java")+".class")
}
