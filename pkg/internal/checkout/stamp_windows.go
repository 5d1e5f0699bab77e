package checkout

import "os"

// stampOf lets the mtime stand in for the ctime, which a stat does not give here.
func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	mtime := info.ModTime().UnixNano()
	return stamp{size: info.Size(), mtime: mtime, ctime: mtime, regular: info.Mode().IsRegular(), folder: info.IsDir()}
}
