package index

import "time"

// A stamp is what one stat says of a path, links followed. The zero stamp is
// that of a path that does not exist.
type fileStamp struct {
	Size, MTime, CTime int64 // times in nanoseconds
	Inode              uint64
	Regular, Folder    bool
	// settled says that any write after the stamp was taken must change it.
	Settled bool
}

// SettledBy marks the stamp as settled if the file system's clock had moved on
// from it when the scan began.
func (s fileStamp) SettledBy(began time.Time) fileStamp {
	tick := 100 * time.Millisecond // well above any kernel's timer tick
	if s.CTime%int64(10*time.Millisecond) == 0 {
		tick = 2100 * time.Millisecond // a file system that counts coarsely, at worst FAT
	}
	s.Settled = s.CTime < began.Add(-tick).UnixNano()
	return s
}
