package checkout

import "time"

// A Stamp is what one stat says of a path, links followed. The zero stamp is
// that of a path that does not exist.
type Stamp struct {
	Size, Mtime, Ctime int64 // times in nanoseconds
	Inode              uint64
	Regular, Folder    bool
	// Settled says that any write after the stamp was taken must change it.
	Settled bool
}

// VouchesFor reports whether the path still holds what it did when old was taken.
func (s Stamp) VouchesFor(old Stamp) bool {
	s.Settled = true
	return s == old
}

// SettledBy marks the stamp as settled if the file system's clock had moved on
// from it when the scan began.
func (s Stamp) SettledBy(began time.Time) Stamp {
	tick := 100 * time.Millisecond // well above any kernel's timer tick
	if s.Ctime%int64(10*time.Millisecond) == 0 {
		tick = 2100 * time.Millisecond // a file system that counts coarsely, at worst FAT
	}
	s.Settled = s.Ctime < began.Add(-tick).UnixNano()
	return s
}
