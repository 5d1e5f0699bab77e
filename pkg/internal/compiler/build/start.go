package build

import (
	"context"

	"jatlas/jdtls"
)

// StartServer leaves a JDT.LS running with the project as it is now, though no
// question needs one yet. A folder with no project gets none.
func (b *Builder) StartServer(ctx context.Context, in Input) error {
	return b.ask(ctx, in, func(*jdtls.Server) error { return nil })
}
