package classfile

import "iter"

// The tables of the Module attribute that follow "requires" (JVMS 4.7.25).
const (
	exportsTable = iota
	opensTable
	providesTable
)

// Exports yields each Package constant that a module-info file exports, with the
// Module constants that it is limited to, if any.
func (c *Class) Exports() iter.Seq2[Index, Indexes] { return c.directives(exportsTable) }

// Provides yields each service of a module-info file with its providers, all as
// Class constants.
func (c *Class) Provides() iter.Seq2[Index, Indexes] { return c.directives(providesTable) }

func (c *Class) directives(wanted int) iter.Seq2[Index, Indexes] {
	return func(yield func(Index, Indexes) bool) {
		if !c.module.present() {
			return
		}
		r := c.open(c.module)
		r.take(6)  // name, flags, version
		r.table(6) // requires
		for table := exportsTable; table <= wanted; table++ {
			if table == providesTable {
				r.indexes() // uses
			}
			for n := r.u2(); n > 0; n-- {
				subject := r.index()
				if table <= opensTable {
					r.take(2) // flags
				}
				if list := r.indexes(); !r.ok() || table == wanted && !yield(subject, list) {
					return
				}
			}
		}
	}
}
