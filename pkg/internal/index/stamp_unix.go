//go:build unix

package index

import "golang.org/x/sys/unix"

func stampOf(path string) fileStamp {
	var st unix.Stat_t
	err := unix.Stat(path, &st)
	for err == unix.EINTR {
		err = unix.Stat(path, &st)
	}
	if err != nil {
		return fileStamp{}
	}
	kind := st.Mode & unix.S_IFMT
	return fileStamp{
		Size: st.Size, MTime: st.Mtim.Nano(), CTime: st.Ctim.Nano(), Inode: st.Ino,
		Regular: kind == unix.S_IFREG, Folder: kind == unix.S_IFDIR,
	}
}
