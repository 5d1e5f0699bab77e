package checkout

import "os"

// StampOf lets the mtime stand in for the ctime, which a stat does not give here.
func StampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	mtime := info.ModTime().UnixNano()
	return Stamp{Size: info.Size(), Mtime: mtime, Ctime: mtime, Regular: info.Mode().IsRegular(), Folder: info.IsDir()}
}

// A stamper stats paths below a root.
type stamper struct{ root string }

func (s *stamper) stamp(rel string) Stamp { return StampOf(locate(s.root, rel)) }

func (*stamper) close() {}
