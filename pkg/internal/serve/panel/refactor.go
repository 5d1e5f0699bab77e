package panel

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// A refactoring is the form of a question whose answer is a diff, and that diff.
type refactoring struct {
	Choices []query.Command
	Command query.Command
	Fields  []toolField
	// The reply is empty until the form is sent.
	reply[*query.RefactoringAnswer]
	// Reasons say where a refactoring that was refused would break the project.
	Reasons []query.Diagnostic
	Diff    diff
}

// refactorings returns the questions whose answer is a diff.
func refactorings() []query.Registration {
	return slices.DeleteFunc(query.Questions(), func(q query.Registration) bool {
		_, isDiff := q.NewAnswer().(*query.RefactoringAnswer)
		return !isDiff
	})
}

func loadRefactoring(v *visit) *refactoring {
	r := new(refactoring)
	var chosen query.Registration
	for _, q := range refactorings() {
		r.Choices = append(r.Choices, q.Commands[0])
		if chosen.Zero == nil || q.Commands[0].Name == v.Here.Get("kind") {
			chosen, r.Command = q, q.Commands[0]
		}
	}
	draft, ready := query.NewDraft(chosen.Zero), v.Here.Get("preview") != ""
	for _, arg := range query.ToolArguments(chosen.Zero) {
		field := newToolField(v, arg)
		if arg.Operand != "" {
			field.Name = strings.ToLower(strings.Trim(arg.Operand, "[]."))
		}
		r.Fields = append(r.Fields, field)
		value := strings.TrimSpace(field.Value)
		switch target := arg.Field(draft).(type) {
		case *string:
			*target = value
		case *bool:
			*target = value == "true"
		case *[]string:
			*target = itemsIn(value)
		}
	}
	if !ready {
		return r
	}
	answer, err := v.put(query.Drafted(draft), 0, 0)
	if err != nil {
		if r.Problem = v.problemOf(err, r.Fields[0].Parameter); notice.AsError(err).Code == "would-break" {
			r.Reasons = reasonsIn(notice.AsError(err).Candidates)
		}
		return r
	}
	r.Answer = answer.(*query.RefactoringAnswer)
	r.Diff = readDiff(v, r.Answer.Diff)
	return r
}

// reasonsIn reads lines of the form "file:line: reason". Any other is all reason.
func reasonsIn(lines []string) (reasons []query.Diagnostic) {
	placed := regexp.MustCompile(`(?s)^(.+?):(\d+): (.*)`)
	for _, line := range lines {
		reason := query.Diagnostic{Message: line}
		if match := placed.FindStringSubmatch(line); match != nil {
			reason.File, reason.Message = match[1], match[3]
			reason.Line, _ = strconv.Atoi(match[2])
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

// itemsIn splits a field at the commas that no brackets or quotes enclose.
func itemsIn(text string) []string {
	var items []string
	start, depth, quoted := 0, 0, false
	for i, r := range text + "," {
		switch {
		case r == '"' && !strings.HasSuffix(text[:i], `\`):
			quoted = !quoted
		case quoted && i < len(text):
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
		case r == ',' && (depth <= 0 || i == len(text)):
			items, start = append(items, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
