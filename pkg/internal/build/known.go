package build

import "context"

// Model returns the last result if its modules and libraries still describe the
// project, though its classes and diagnostics may not. Like Current, it starts
// no JVM and does not wait for a build.
func (b *Builder) Model(ctx context.Context, in Input) (*Result, bool) {
	b.load.Do(func() { b.restore(ctx) })
	last := b.published.Load()
	if last == nil {
		return nil, false
	}
	found, err := b.surveyor.survey(ctx, in, &last.Import)
	if err != nil || !last.importFits(found) || last.Import.Poms != found.poms {
		return nil, false
	}
	return last.result, true
}
