package query

import (
	"reflect"
	"strings"
)

// A Declaration says how the front ends offer a question. Its arguments are the
// tagged fields of the question's struct; see [Argument].
type Declaration struct {
	// Commands are the question's commands, of which most have one.
	Commands []Command
	// Tool is nil if no MCP tool, and so no form of the panel, asks the question.
	Tool *Tool
	// Formats are the names that [Render] takes for the answer, "text" first.
	// With none, there is no option to choose one.
	Formats []string
	// NeedsImport says that compiled code alone cannot give the answer.
	NeedsImport bool
	// AnswersEarly says that an answer may come before the first import ends,
	// unless the request waits.
	AnswersEarly bool
	// Static, if set, gives an answer that depends on no project. The command
	// prints it and asks no [Service].
	Static func() Answer
}

// A Group is a heading in the list of commands.
type Group string

// The groups, in the order of the list.
const (
	ReadCode    Group = "Read code"
	FollowCalls Group = "Follow calls"
	JudgeChange Group = "Judge a change"
	ServeAgents Group = "Serve agents"
	Maintain    Group = "Maintain"
)

// A Command is a question as the command line offers it.
type Command struct {
	Name  string
	Group Group
	// Short is its line in the list of commands. Long, if set, replaces that in
	// the command's own help.
	Short, Long string
	Examples    []string
	// Preset is the question before operands and flags are read. It is needed
	// only where two commands share a struct, or a default differs between them.
	Preset Question
}

// A Tool is a question as MCP and the panel's form offer it. Several questions
// share a tool by pointing to the same one.
type Tool struct {
	Name, Title string
	// Description is read by an agent at the start of every conversation, so it
	// is short. The longer account is the command's.
	Description string
	// Example is the JSON of a typical call's arguments.
	Example string
	// FormatBrief describes the argument "format", where its words do not.
	FormatBrief string
	// Writes is set if a call can replace or delete something: a file, or the cache.
	Writes bool
	// Downloads is set if a call can ask for a download: of a library, its
	// sources or the project's dependencies.
	Downloads bool
	// RunsCode is set if a call runs the project's tests, which may do anything.
	RunsCode bool
	// Budget is the size in bytes of a reply to a call with no limit, if not the usual.
	Budget int
	// Selector names the argument that chooses among the questions that share the
	// tool. Its values are their names.
	Selector string
	// Arguments, if set, is a tagged struct that is read in place of the
	// question's own, for a tool whose spelling differs from the command's.
	Arguments translator
}

// A translator is the arguments of a tool, where they are not yet the question.
type translator interface {
	// translate returns what a client asks of the project at root.
	translate(root string) (Question, error)
}

// A Registration is one of the [Questions].
type Registration struct {
	Declaration
	// Zero is the question with no argument set.
	Zero Question
	// NewAnswer returns an empty answer of the question's type.
	NewAnswer func() Answer
}

func register[A Answer](zero QuestionFor[A]) Registration {
	return Registration{Declaration: zero.declaration(), Zero: zero, NewAnswer: func() Answer { return zero.newAnswer() }}
}

// Name returns the name of the question on the wire.
func (e Registration) Name() string { return nameOf(e.Zero) }

// NeedsImport reports whether compiled code alone cannot answer q.
func NeedsImport(q Question) bool { return q.declaration().NeedsImport }

// NeedsProject reports whether q must be asked in a project's folder.
func NeedsProject(q Question) bool {
	optional, ok := q.(interface{ needsProject() bool })
	return !ok || optional.needsProject()
}

// nameOf returns the name of a question's type, in lower case.
func nameOf(q Question) string { return strings.ToLower(reflect.TypeOf(q).Name()) }
