package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// A TestCopy is a second copy of the checkout, in which tests run while imports go
// on. What a build compiled there stays for the next run. It serves one run at a time.
type TestCopy struct {
	// Mirror holds the copy.
	Mirror *mirror.Mirror

	importer *Importer
	dir      string
	in       Input
	filled   *inventory
}

// TestCopy brings that copy up to date.
func (m *Importer) TestCopy(ctx context.Context, in Input) (*TestCopy, error) {
	dir := filepath.Join(m.cache.Dir, "tests")
	if err := owned.Claim(dir); err != nil {
		return nil, err
	}
	v, err := m.inspect(ctx, in, false)
	if err != nil {
		return nil, err
	}
	c := &TestCopy{Mirror: mirror.New(m.mirror.Root(), dir), importer: m, dir: dir, in: in, filled: v}
	in.Progress.Report(notice.Progress{Stage: project.TestStage, Message: "Copying the project"})
	return c, c.fill(ctx)
}

// fill starts afresh when a file has gone or a build's definition has changed, since
// an old class or resource among the outputs could make a test pass.
func (c *TestCopy) fill(ctx context.Context) error {
	var before, now struct {
		Files []string
		Keys  []string
	}
	aside, file := &Importer{home: c.importer.home, mirror: c.Mirror}, filepath.Join(c.dir, "filled")
	copied, current, err := aside.fill(ctx, c.filled)
	if err != nil {
		return err
	}
	for _, f := range copied {
		now.Files = append(now.Files, f.Path)
	}
	for _, b := range c.filled.builds {
		if b.stored != nil {
			now.Keys = append(now.Keys, fmt.Sprint(b.stored.Key))
		}
	}
	gone := func(path string) bool {
		_, found := checkout.Search(copied, path)
		return !found
	}
	if !mirror.Load(file, &before) || !slices.Equal(before.Keys, now.Keys) || slices.ContainsFunc(before.Files, gone) {
		if err := c.Mirror.Reset(); err != nil {
			return err
		}
		if _, current, err = aside.fill(ctx, c.filled); err != nil {
			return err
		}
	}
	if err := errors.Join(c.Mirror.Flush(), mirror.Save(file, now)); err != nil || current {
		return err
	}
	return notice.Failed("changed-meanwhile", "files changed while the project was copied for its tests", "Ask again.")
}

// Work returns the folder, beside the copy, in which a build and its tests may write.
func (c *TestCopy) Work(kind project.Kind, dir string) string {
	return filepath.Join(c.dir, buildID{Kind: kind, Dir: dir}.name())
}

// Test has the build in dir run some tests; see [project.Tester].
func (c *TestCopy) Test(ctx context.Context, kind project.Kind, dir string, order project.TestOrder, log io.Writer, progress notice.Reporter) (*project.TestOutcome, error) {
	tester, ok := c.importer.tools[kind].(project.Tester)
	if !ok {
		return nil, notice.Failed("cannot-run-tests", fmt.Sprintf("jatlas cannot run the tests of a %s build", kind),
			fmt.Sprintf(`Run them yourself, with the arguments that "jatlas impact --format %s" prints.`, kind))
	}
	run := project.Run{
		Dir: dir, Mirror: c.Mirror, Work: c.Work(kind, dir), Home: c.importer.home, Settings: c.in.Settings, JDK: c.filled.jdk,
		Offline: c.in.Offline, Log: log, Progress: progress,
	}
	err := os.MkdirAll(run.Work, 0o700)
	for _, old := range run.TestReports() {
		err = errors.Join(err, os.Remove(old))
	}
	if err != nil {
		return nil, err
	}
	return tester.Test(ctx, run, order)
}
