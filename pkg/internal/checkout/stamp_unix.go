//go:build unix

package checkout

import "golang.org/x/sys/unix"

func stampOf(path string) stamp {
	var st unix.Stat_t
	err := unix.Stat(path, &st)
	for err == unix.EINTR {
		err = unix.Stat(path, &st)
	}
	if err != nil {
		return stamp{}
	}
	kind := st.Mode & unix.S_IFMT
	return stamp{
		size: st.Size, mtime: st.Mtim.Nano(), ctime: st.Ctim.Nano(), inode: st.Ino,
		regular: kind == unix.S_IFREG, folder: kind == unix.S_IFDIR,
	}
}
