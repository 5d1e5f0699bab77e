//go:build unix

package checkout

import "golang.org/x/sys/unix"

// StampOf stats a path.
func StampOf(path string) Stamp {
	var st unix.Stat_t
	err := unix.Stat(path, &st)
	for err == unix.EINTR {
		err = unix.Stat(path, &st)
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
