package segment

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// A Watch says which calls and resources a Builder records beyond those that the
// JDK gives a meaning: reflection, service lookups and serialization. It decides
// what a segment holds, so its Hash belongs in the key of a stored one.
type Watch struct {
	Calls     []WatchedCall
	Resources []WatchedResource
}

// A WatchedCall names methods whose calls have their arguments recorded, for
// [Site.Arguments].
type WatchedCall struct {
	Owner string // the type that the call names; "" is any
	Name  string // a final * stands for any ending
}

// A WatchedResource names files that are kept, for [Segment.Resources].
type WatchedResource struct {
	// Pattern is for [path.Match]. With no slash, it is about the file's name in any folder.
	Pattern string
	// InLibraries keeps a library's files as well as the project's.
	InLibraries bool
}

// Hash differs between watches that differ.
func (w Watch) Hash() uint64 { return xxh3.HashString(fmt.Sprintf("%#v", w)) }

// WantsResource reports whether a file of a jar or an output folder is to be
// added to its segment. Own is true for the project's files.
func (w Watch) WantsResource(name string, own bool) bool {
	dir, file := path.Split(name)
	if dir == servicesFolder {
		return file != ""
	}
	return slices.ContainsFunc(w.Resources, func(r WatchedResource) bool {
		if !own && !r.InLibraries || name == "" || r.Pattern == "" {
			return false
		}
		// Every refresh asks this of every source, which the last letter rules out.
		if last := r.Pattern[len(r.Pattern)-1]; last != name[len(name)-1] && last != '*' && last != '?' && last != ']' {
			return false
		}
		subject := file
		if strings.Contains(r.Pattern, "/") {
			subject = name
		}
		matches, _ := path.Match(r.Pattern, subject) // a malformed pattern matches nothing
		return matches
	})
}

// watchedCalls is a watch's calls, by the hash of their owners.
type watchedCalls struct {
	byOwner  map[uint64][]WatchedCall
	anyOwner []WatchedCall
}

func (w Watch) indexCalls() watchedCalls {
	calls := watchedCalls{byOwner: map[uint64][]WatchedCall{}}
	for _, c := range w.Calls {
		if c.Owner == "" {
			calls.anyOwner = append(calls.anyOwner, c)
		} else {
			calls.byOwner[Hash(c.Owner)] = append(calls.byOwner[Hash(c.Owner)], c)
		}
	}
	return calls
}

// records reports whether calls of a method have their arguments recorded.
func (w *watchedCalls) records(ownerHash uint64, owner, name string) bool {
	for _, calls := range [...][]WatchedCall{w.anyOwner, w.byOwner[ownerHash]} {
		for i := range calls {
			wanted := calls[i].Name
			if prefix, open := strings.CutSuffix(wanted, "*"); name == wanted || open && strings.HasPrefix(name, prefix) {
				return true
			}
		}
	}
	return IsReflective(owner, name) || LoadsClass(owner, name) || namesField(owner, name) || ListsFields(owner, name)
}
