package index

import "os"

// stampOf lets the mtime stand in for the ctime, which a stat does not give here.
func stampOf(path string) fileStamp {
	info, err := os.Stat(path)
	if err != nil {
		return fileStamp{}
	}
	mtime := info.ModTime().UnixNano()
	return fileStamp{Size: info.Size(), MTime: mtime, CTime: mtime, Regular: info.Mode().IsRegular(), Folder: info.IsDir()}
}
