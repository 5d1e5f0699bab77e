package symbol

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

// Nearest returns up to limit of the IDs that a user who wrote name may have
// meant, nearest first. It compares last elements: a member's name, or a type's
// simple name. Among equals it prefers a longer common start with name, and
// then the order of ids, so the project's own names should come first.
func Nearest(name string, ids iter.Seq[string], limit int) []string {
	type candidate struct {
		id               string
		distance, shared int
	}
	want := lastElement(name)
	if want == "" || len(want) > maxCompared || limit <= 0 {
		return nil
	}
	var best []candidate
	for id := range ids {
		distance, near := nearness(want, lastElement(id))
		if !near || slices.ContainsFunc(best, func(c candidate) bool { return c.id == id }) {
			continue
		}
		shared := 0
		for strings.Contains(name, ".") && shared < min(len(name), len(id)) && name[shared] == id[shared] {
			shared++
		}
		best = append(best, candidate{id, distance, shared})
		slices.SortStableFunc(best, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, b.shared-a.shared) })
		best = best[:min(len(best), limit)]
	}
	var names []string
	for _, c := range best {
		names = append(names, c.id)
	}
	return names
}

// maxCompared bounds the cost of a comparison, in bytes of each name.
const maxCompared = 127

func lastElement(id string) string {
	if strings.IndexByte(id, '#') < 0 {
		return SimpleName(id)
	}
	_, member, _ := Split(id)
	return member
}

// nearness ranks slips of the keyboard first, then longer names that start or
// end with the wanted one.
func nearness(want, have string) (distance int, near bool) {
	if have == "" || len(have) > maxCompared {
		return 0, false
	}
	allowed := min(3, (utf8.RuneCountInString(want)+1)/3)
	extra := utf8.RuneCountInString(have) - utf8.RuneCountInString(want)
	if -allowed <= extra && extra <= allowed {
		// A swap of neighbours counts as one slip.
		if distance = edlib.OSADamerauLevenshteinDistance(strings.ToLower(want), strings.ToLower(have)); distance <= allowed {
			return distance, true
		}
	}
	rest := len(have) - len(want)
	near = rest > 0 && extra > 0 && len(want) >= 3 && (strings.EqualFold(have[:len(want)], want) || strings.EqualFold(have[rest:], want))
	return allowed + extra, near
}
