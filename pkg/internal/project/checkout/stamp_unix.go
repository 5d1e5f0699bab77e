//go:build unix

package checkout

import (
	"path"

	"golang.org/x/sys/unix"
)

// StampOf stats a path.
func StampOf(path string) Stamp { return stampAt(unix.AT_FDCWD, path) }

func stampAt(folder int, path string) Stamp {
	var st unix.Stat_t
	err := unix.Fstatat(folder, path, &st, 0)
	for err == unix.EINTR {
		err = unix.Fstatat(folder, path, &st, 0)
	}
	if err != nil {
		return Stamp{}
	}
	kind := st.Mode & unix.S_IFMT
	return Stamp{
		Size: st.Size, Mtime: st.Mtim.Nano(), Ctime: st.Ctim.Nano(), Inode: st.Ino,
		Regular: kind == unix.S_IFREG, Folder: kind == unix.S_IFDIR,
	}
}

// A stamper stats paths below a root, in sorted order. Most of a stat is the
// kernel's walk down the path, and Java's paths are deep, so it keeps a folder
// open while the paths stay in it. It must not outlive one scan, since the
// folder may be replaced.
type stamper struct {
	root   string
	folder string // of the last path
	asked  int    // how many paths in a row were in it
	fd     int
	open   bool
}

func (s *stamper) stamp(rel string) Stamp {
	folder, name := path.Split(rel)
	if folder != s.folder {
		s.close()
		s.folder, s.asked = folder, 0
	}
	// Opening costs more than a stat, which a folder with one file would not repay.
	if s.asked++; s.asked == 2 {
		var err error
		s.fd, err = unix.Open(locate(s.root, folder), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		s.open = err == nil
	}
	if !s.open {
		return StampOf(locate(s.root, rel))
	}
	return stampAt(s.fd, name)
}

func (s *stamper) close() {
	if s.open {
		_ = unix.Close(s.fd)
		s.open = false
	}
}
