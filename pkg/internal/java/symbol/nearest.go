package symbol

import (
	"cmp"
	"iter"
	"slices"
	"strings"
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
	allowed := min(3, (len(want)+1)/3)
	if distance = editDistance(want, have, allowed); distance <= allowed {
		return distance, true
	}
	extra := len(have) - len(want)
	near = extra > 0 && len(want) >= 3 && (strings.EqualFold(have[:len(want)], want) || strings.EqualFold(have[extra:], want))
	return allowed + extra, near
}

// editDistance counts insertions, deletions, replacements and swaps of
// neighbours, in any ASCII case. It gives up once the count passes allowed.
func editDistance(a, b string, allowed int) int {
	if len(a)-len(b) > allowed || len(b)-len(a) > allowed {
		return allowed + 1
	}
	var rows [3][maxCompared + 2]uint8
	older, above, row := &rows[0], &rows[1], &rows[2]
	for j := range len(b) + 1 {
		above[j] = uint8(j)
	}
	for i := 1; i <= len(a); i++ {
		row[0] = uint8(i)
		least := row[0]
		for j := 1; j <= len(b); j++ {
			cost := above[j-1]
			if lower(a[i-1]) != lower(b[j-1]) {
				cost = min(cost, above[j], row[j-1]) + 1
				if i > 1 && j > 1 && lower(a[i-1]) == lower(b[j-2]) && lower(a[i-2]) == lower(b[j-1]) {
					cost = min(cost, older[j-2]+1)
				}
			}
			row[j], least = cost, min(least, cost)
		}
		if int(least) > allowed {
			return allowed + 1
		}
		older, above, row = above, row, older
	}
	return int(above[len(b)])
}
