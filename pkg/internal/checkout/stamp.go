package checkout

import "time"

// A stamp is what one stat says of a path, links followed. The zero stamp is
// that of a path that does not exist.
type stamp struct {
	size, mtime, ctime int64 // times in nanoseconds
	inode              uint64
	regular, folder    bool
	// settled says that any write after the stamp was taken must change it.
	settled bool
}

// vouchesFor reports whether the path still holds what it did when old was taken.
func (s stamp) vouchesFor(old stamp) bool {
	s.settled = true
	return s == old
}

// settledBy marks the stamp as settled if the file system's clock had moved on
// from it when the scan began.
func (s stamp) settledBy(began time.Time) stamp {
	tick := 100 * time.Millisecond // well above any kernel's timer tick
	if s.ctime%int64(10*time.Millisecond) == 0 {
		tick = 2100 * time.Millisecond // a file system that counts coarsely, at worst FAT
	}
	s.settled = s.ctime < began.Add(-tick).UnixNano()
	return s
}
