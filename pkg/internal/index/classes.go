package index

import "jatlas/pkg/internal/java/archive"

// OpenClasses is ReadClass for many classes: it opens a jar once, until done is called.
func (r *Root) OpenClasses() (read func(name string) ([]byte, error), done func()) {
	if r.form != formJar {
		return r.ReadClass, func() {}
	}
	jar, err := archive.Open(r.Path)
	if err != nil {
		return r.ReadClass, func() {} // which says what is wrong
	}
	contents, _ := jar.Contents(r.release) // the root's notes have told of any fault
	return func(name string) ([]byte, error) {
		if i := findClass(name, len(contents.Files), func(i int) string { return contents.Files[i].Name }); i >= 0 {
			return jar.Read(contents.Files[i])
		}
		return r.ReadClass(name)
	}, func() { _ = jar.Close() }
}
