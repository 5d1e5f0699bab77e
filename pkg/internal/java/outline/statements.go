package outline

// A statement is split into its arms and the rest, which says when they run. Whatever
// stands in an expression, as a lambda's body does, is no arm.
type statement struct {
	tokenRange
	arms []arm
}

// An arm is a list of statements that control enters only at its start: a block, a
// branch, the body of a loop, or what follows a case's label.
type arm struct {
	tokenRange // with its braces
	list       []statement
	// open says that what it declares is in scope after it, as in the next case.
	open bool
}

// maxStatementDepth keeps generated code from using up the stack.
const maxStatementDepth = 200

// A statementReader gives up on the first thing that is not Java.
type statementReader struct {
	*File
	depth  int
	failed bool
}

// statementsOf returns the body of a method or a constructor, if it can be read.
func (f *File) statementsOf(d *Decl) (arm, bool) {
	if d.Kind != Method && d.Kind != Constructor || len(f.Problems) > 0 || d.Body == (Span{}) || f.kind(d.body.from) != '{' {
		return arm{}, false
	}
	r := statementReader{File: f}
	body := r.arm(d.body.from, d.body.to)
	return body, !r.failed && body.to == d.body.to
}

// arm reads a block, or one statement in its place.
func (r *statementReader) arm(i, end int) arm {
	if r.kind(i) != '{' {
		s := r.statement(i, end)
		return arm{tokenRange: s.tokenRange, list: []statement{s}}
	}
	a := arm{tokenRange: tokenRange{i, r.after(i)}}
	for i++; i < a.to-1 && !r.failed; i = a.list[len(a.list)-1].to {
		a.list = append(a.list, r.statement(i, a.to-1))
	}
	return a
}

func (r *statementReader) statement(i, end int) statement {
	s := statement{tokenRange: tokenRange{i, i}}
	r.depth++
	if r.failed = r.failed || i >= end || r.depth > maxStatementDepth; r.failed {
		return s
	}
	armAt := func(at int) {
		a := r.arm(at, end)
		s.arms, s.to = append(s.arms, a), a.to
	}
	switch word := r.word(i); {
	case word == "{":
		armAt(i)
	case word == "if":
		if armAt(r.pastParentheses(i + 1)); r.word(s.to) == "else" {
			armAt(s.to + 1)
		}
	case word == "for", word == "while", word == "synchronized":
		armAt(r.pastParentheses(i + 1))
	case word == "do":
		armAt(i + 1)
		s.to = r.pastParentheses(s.to+1) + 1
	case word == "try":
		for armAt(r.pastParentheses(i + 1)); (r.word(s.to) == "catch" || r.word(s.to) == "finally") && !r.failed; {
			armAt(r.pastParentheses(s.to + 1))
		}
	case word == "switch":
		open := r.pastParentheses(i + 1)
		s.to = r.after(open)
		s.arms = r.cases(open+1, s.to-1)
	case r.kind(i) == identifier && r.kind(i+1) == ':':
		armAt(i + 2)
	default:
		s.to = r.simpleEnd(i, end)
	}
	r.depth--
	r.failed = r.failed || s.to > end
	return s
}

func (r *statementReader) pastParentheses(i int) int {
	if r.kind(i) == '(' {
		return r.after(i)
	}
	return i
}

// simpleEnd returns the end of a statement with no arms, or of a local type.
func (r *statementReader) simpleEnd(i, end int) int {
	isType := false
	for first := i; i < end; i = r.after(i) {
		switch kind := r.kind(i); {
		case kind == ';', kind == '{' && isType:
			return r.after(i)
		case kind == kwClass && (i == first || r.kind(i-1) != '.'), kind == kwInterface, kind == kwEnum,
			r.word(i) == "record" && r.kind(i+1) == identifier && (r.kind(i+2) == '(' || r.kind(i+2) == '<'):
			isType = true
		}
	}
	r.failed = true
	return end
}

// cases reads the inside of a switch.
func (r *statementReader) cases(i, end int) (arms []arm) {
	isLabel := func(i int) bool { return r.word(i) == "case" || r.word(i) == "default" }
	for i < end && !r.failed {
		r.failed = !isLabel(i)
		i = r.labelEnd(i, end)
		a := arm{tokenRange: tokenRange{i + 1, i + 1}, open: true}
		if r.word(i) == "->" {
			a = r.arm(i+1, end)
		}
		for a.open && a.to < end && !isLabel(a.to) && !r.failed {
			s := r.statement(a.to, end)
			a.list, a.to = append(a.list, s), s.to
		}
		arms, i = append(arms, a), a.to
	}
	return arms
}

// labelEnd returns the colon or the arrow of a case, past any conditional expression.
func (r *statementReader) labelEnd(i, end int) int {
	for conditionals := 0; i < end; i = r.after(i) {
		switch {
		case r.word(i) == "->", r.kind(i) == ':' && conditionals == 0:
			return i
		case r.kind(i) == ':':
			conditionals--
		case r.kind(i) == '?' && r.kind(i-1) != '<' && r.kind(i-1) != ',':
			conditionals++
		}
	}
	r.failed = true
	return end
}
