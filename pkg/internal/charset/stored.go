package charset

import (
	"cmp"
	"unicode/utf8"
)

// Stored returns the text of a jatlas.toml or a baseline. The first release took
// these in UTF-16, GBK, Shift-JIS and windows-1252 with nothing to declare it,
// and a rule's name must still match its entries in a baseline. So they alone are
// read as that release read them.
func Stored(data []byte) string {
	name := unmarkedUTF16(data)
	if !utf8.Valid(data) {
		name = cmp.Or(name, likeliest(data))
	}
	return Skim(data, name)
}

// unmarkedUTF16 recognises UTF-16 by the zero half of its ASCII characters.
func unmarkedUTF16(data []byte) string {
	head := data[:min(len(data), 128)]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch quorum := len(head) / 8; {
	case zeros[1] > quorum && zeros[0] <= zeros[1]/4:
		return "UTF-16LE"
	case zeros[0] > quorum && zeros[1] <= zeros[0]/4:
		return "UTF-16BE"
	}
	return ""
}

// The weight of one byte as evidence for an encoding.
const (
	impossible = -16
	rare       = 1
	common     = 4
	telling    = 5
)

// likeliest picks the encoding under which data has the most everyday
// characters. UTF-8 competes, for a file with a stray byte.
func likeliest(data []byte) string {
	name, best := "windows-1252", latinScore(data)
	for _, rival := range []struct {
		name  string
		score int
	}{
		{"GBK", gbkScore(data)},
		{"Shift_JIS", shiftJISScore(data)},
		{UTF8, utf8Score(data)},
	} {
		if rival.score > best {
			name, best = rival.name, rival.score
		}
	}
	return name
}

func within(b, low, high byte) bool { return low <= b && b <= high }

func at(data []byte, i int) byte {
	if i < 0 || i >= len(data) {
		return 0
	}
	return data[i]
}

func utf8Score(data []byte) (score int) {
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			score += size * telling
		} else if r == utf8.RuneError {
			score += impossible
		}
		data = data[size:]
	}
	return score
}

// latinScore counts accented letters and apostrophes inside ASCII words.
func latinScore(data []byte) (score int) {
	letter := func(i int) bool { return within(at(data, i)|0x20, 'a', 'z') }
	for i := 0; i < len(data); i++ {
		start := i
		for at(data, i) >= 0x80 {
			i++
		}
		if i-start > 2 || !letter(start-1) && !letter(i) {
			continue
		}
		for _, b := range data[start:i] {
			if b >= 0xc0 {
				score += telling
			} else if b == 0x92 && letter(start-1) && letter(start-2) && letter(i) {
				score += 2 * telling
			}
		}
	}
	return score
}

func gbkScore(data []byte) (score int) {
	for i := 0; i < len(data); i++ {
		lead, trail := data[i], at(data, i+1)
		switch {
		case lead < 0x80:
			continue
		case !within(lead, 0x81, 0xfe) || !within(trail, 0x40, 0xfe) || trail == 0x7f:
			score += impossible
			continue
		case trail >= 0xa1 && (within(lead, 0xb0, 0xd7) || within(lead, 0xa1, 0xa3)):
			score += 2 * common // punctuation and first-level hanzi
		default:
			score += 2 * rare
		}
		i++
	}
	return score
}

func shiftJISScore(data []byte) (score int) {
	for i := 0; i < len(data); i++ {
		lead, trail := data[i], at(data, i+1)
		switch {
		case lead < 0x80 || within(lead, 0xa1, 0xdf):
			continue
		case lead == 0x80 || lead == 0xa0 || lead > 0xfc || !within(trail, 0x40, 0xfc) || trail == 0x7f:
			score += impossible
			continue
		case lead <= 0x83 || within(lead, 0x88, 0x98):
			score += 2 * common // punctuation, kana and first-level kanji
		default:
			score += 2 * rare
		}
		i++
	}
	return score
}
