package main

import (
	"fmt"
	"os"
)

const (
	// Most of Hibernate can reach this method.
	widelyCalled = "org.hibernate.internal.util.StringHelper#isEmpty"

	// Most of the corpus can be reached from the first of these, and so can the second.
	corpusStart = "org.eclipse.jdt.ls.core.internal.handlers.JDTLanguageServer#initialize"
	corpusEnd   = "org.eclipse.jdt.internal.compiler.parser.Scanner#getNextToken"
	// Nothing there calls this, so a search for a path to it walks all that it can.
	neverCalled = "javax.sound.midi.MidiSystem#getSequencer"

	walkLimitMB = 600
)

func transitiveRule(from, forbid string) string {
	return fmt.Sprintf("[[rule]]\nname = \"far\"\nfrom = %q\nforbid = %q\ntransitive = true\n", from, forbid)
}

// frameworkJars returns a folder with hibernate-core and five jars of Spring.
func (b *bench) frameworkJars() string {
	dir, jars := b.folder("frameworks"), b.folder("jars")
	list := dependency("org.hibernate.orm", "hibernate-core", "6.6.53.Final")
	for _, name := range []string{"core", "beans", "context", "web", "webmvc"} {
		list += dependency("org.springframework", "spring-"+name, "6.2.19")
	}
	writeFile(dir, "pom.xml", pom("frameworks", "<dependencies>"+list+"</dependencies>"))
	b.dependencies(dir, "copy-dependencies", "-DexcludeTransitive", "-DoutputDirectory="+jars)
	return jars
}

// askRows is ask with no daemon, for an answer that counts only if it has rows.
func (p *project) askRows(args ...string) answer {
	a := p.ask(append(args, "--no-daemon", "--limit", "20")...)
	if a.Total == 0 {
		failf("the answer to %v is empty", args)
	}
	return a
}

// breakRule checks a rule that must have findings.
func (p *project) breakRule(rule string) cost {
	defer os.Remove(writeFile(p.dir, "jatlas.toml", rule))
	const hasFindings = 1
	a := p.askToExit(hasFindings, "check", "--no-daemon", "--limit", "20")
	if len(a.Findings) == 0 || a.Findings[0].Rule != "far" {
		failf("the rule has no findings: %.2000s", a.output)
	}
	return a.cost
}

// walkRows measures the walks that pass most of a large program.
func (b *bench) walkRows() {
	frameworks, corpus := b.scanner(b.frameworkJars()), b.scanner(b.corpus())
	corpus.scanAfresh(2)
	var scan, callers, impact, path, noPath, rule costs
	for range b.runs {
		scanned, _ := frameworks.scanAfresh(2)
		scan.add(scanned.cost)
		callers.add(frameworks.askRows("callers", widelyCalled, "--depth", "0").cost)
		impact.add(frameworks.askRows("impact", widelyCalled).cost)
		path.add(corpus.askRows("path", corpusStart, corpusEnd, "--wide").cost)
		noPath.add(corpus.ask("path", corpusStart, neverCalled, "--wide", "--no-daemon").cost)
		rule.add(corpus.breakRule(transitiveRule("org.eclipse.jdt.ls.core.internal.handlers..", "java.net.Socket")))
	}
	b.report("`callers StringHelper#isEmpty --depth 0 --limit 20` on Hibernate and Spring, CPU", "s", callers.cpu, "their scan", scan.cpu, atMost(2, 1))
	b.report("`impact` of that method, CPU", "s", impact.cpu, "their scan", scan.cpu, atMost(3, 1))
	b.report("`path --wide` on the corpus, peak memory", "MB", path.peak, "the limit", series{walkLimitMB}, noMore)
	b.report("The same where there is no path", "MB", noPath.peak, "the limit", series{walkLimitMB}, noMore)
	b.report("A transitive rule on the corpus, peak memory", "MB", rule.peak, "the limit", series{walkLimitMB}, noMore)
}
