package importer

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/project/checkout"
)

// A jdkChoice is the JDK that the user's own command would run the build on.
type jdkChoice struct {
	Home string
	// Named says that JAVA_HOME named it.
	Named bool
	// Shim covers the launcher on PATH that led to it, if one did, and its settings.
	Shim checkout.Hash
}

// chooseJDK returns the JDK of JAVA_HOME; else the one that it named last, since
// some clients pass on no environment; else the one that java on PATH runs; else
// the newest. A version manager's shim is asked only if mayRun, since the checkout
// chooses what it starts.
func (m *Importer) chooseJDK(ctx context.Context, tree *checkout.Tree, before jdkChoice, mayRun bool) jdkChoice {
	usable := func(home string) (string, bool) {
		jdk, err := jdtls.ReadJDK(home)
		return jdk.Home, home != "" && err == nil
	}
	if home, ok := usable(os.Getenv("JAVA_HOME")); ok {
		return jdkChoice{Home: home, Named: true}
	}
	_, kept := usable(before.Home)
	if kept && before.Named {
		return before
	}
	var choice jdkChoice
	java, err := exec.LookPath("java")
	if err != nil && kept {
		return before
	}
	if program, err := filepath.EvalSymlinks(java); java != "" && err == nil {
		if _, direct := usable(filepath.Dir(filepath.Dir(program))); !direct {
			choice.Shim = shimKey(tree, java)
		}
	}
	if choice.Shim != (checkout.Hash{}) {
		if kept && before.Shim == choice.Shim {
			return before
		}
		if !mayRun {
			return jdkChoice{}
		}
		choice.Home, _ = usable(askHome(ctx, java, tree.Root()))
	}
	if choice.Home == "" {
		choice.Home = jdtls.LikeliestJDK(m.home.Installs())
	}
	return choice
}

func shimKey(tree *checkout.Tree, java string) checkout.Hash {
	k := newKey()
	k.add(java, os.Getenv("JENV_VERSION"), os.Getenv("ASDF_JAVA_VERSION"), os.Getenv("MISE_JAVA_VERSION"))
	user, _ := os.UserHomeDir()
	for _, dir := range []string{tree.Root(), user} {
		for _, name := range []string{".java-version", ".tool-versions", "mise.toml", ".mise.toml", ".jenv/version"} {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			k.add(string(content))
		}
	}
	return k.sum()
}

// askHome returns the home of the Java that a launcher starts in dir, or "".
func askHome(ctx context.Context, java, dir string) string {
	cmd := exec.CommandContext(ctx, java, "-XshowSettings:properties", "-version")
	cmd.Dir = dir
	output, _ := cmd.CombinedOutput()
	_, rest, _ := strings.Cut(string(output), "java.home = ")
	home, _, _ := strings.Cut(rest, "\n")
	home = strings.TrimSpace(home)
	if filepath.Base(home) == "jre" { // Java 8 keeps its runtime inside the JDK.
		return filepath.Dir(home)
	}
	return home
}
