package outline

import "strings"

// matchBraces gives every brace a partner, and every parenthesis that is closed
// within its statement.
func (f *File) matchBraces() {
	depth, dipped := 0, false
	for _, t := range f.tokens {
		switch t.kind {
		case '{':
			depth++
		case '}':
			depth--
			dipped = dipped || depth < 0
		}
	}
	if depth != 0 || dipped {
		f.repairBraces(depth)
	}
	var open []int
	abandonParentheses := func(evenHeaders bool) {
		for len(open) > 0 {
			top := open[len(open)-1]
			if f.tokens[top].kind != '(' || !evenHeaders && top > 0 && (f.word(top-1) == "for" || f.word(top-1) == "try") {
				return
			}
			f.problem(int(f.tokens[top].start), `"(" is not closed`)
			open = open[:len(open)-1]
		}
	}
	for i, t := range f.tokens {
		switch t.kind {
		case '{', '(':
			open = append(open, i)
		case ';', endOfFile:
			abandonParentheses(t.kind == endOfFile)
		case ')', '}':
			if t.kind == '}' {
				abandonParentheses(true)
			} else if len(open) == 0 || f.tokens[open[len(open)-1]].kind != '(' {
				f.problem(int(t.start), `")" closes nothing`)
				continue
			}
			f.tokens[open[len(open)-1]].partner = int32(i)
			open = open[:len(open)-1]
		}
	}
}

// repairBraces balances the braces, of which missing more open than close. A
// block is closed where the indentation first leaves it, and a closing brace
// that is indented deeper than its block is dropped. It makes no more such
// guesses than the count calls for.
func (f *File) repairBraces(missing int) {
	repaired := make([]token, 0, len(f.tokens)+max(missing, 0))
	var blocks []int // for each open brace, the indentation of its statement
	lineIndent, statementIndent, previous := 0, 0, token{kind: ';'}
	closeBlock := func() {
		f.problem(int(previous.end), `"}" is missing`)
		repaired = append(repaired, token{start: previous.end, end: previous.end, kind: '}'})
		blocks, missing = blocks[:len(blocks)-1], missing-1
	}
	for i, t := range f.tokens {
		gap := f.code[previous.end:t.start]
		if newline := strings.LastIndexByte(gap, '\n'); newline >= 0 {
			lineIndent = indentation(gap[newline+1:])
			// A closing brace or a label may stand level with its block's statement.
			level := t.kind == '}' || f.word(i) == "case" || f.kind(i+1) == ':' || f.word(i+1) == "->"
			for missing > 0 && len(blocks) > 0 && (lineIndent < blocks[len(blocks)-1] || !level && lineIndent == blocks[len(blocks)-1]) {
				closeBlock()
			}
		}
		if previous.kind == ';' || previous.kind == '{' || previous.kind == '}' {
			statementIndent = lineIndent
		}
		switch t.kind {
		case '{':
			blocks = append(blocks, min(statementIndent, lineIndent))
		case '}':
			if len(blocks) == 0 || missing < 0 && strings.Contains(gap, "\n") && lineIndent > blocks[len(blocks)-1] {
				f.problem(int(t.start), `"}" closes nothing`)
				t.kind, missing = ';', missing+1
			} else {
				blocks = blocks[:len(blocks)-1]
			}
		case endOfFile:
			for len(blocks) > 0 {
				closeBlock()
			}
		}
		repaired, previous = append(repaired, t), t
	}
	f.tokens = repaired
}

func indentation(line string) int {
	blank := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(blank) + 3*strings.Count(blank, "\t")
}

// after returns the index that follows token i and whatever it encloses.
func (l *lexed) after(i int) int {
	if i < len(l.tokens) && l.tokens[i].partner > 0 {
		return int(l.tokens[i].partner) + 1
	}
	return i + 1
}
