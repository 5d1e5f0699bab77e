package query

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/notice"
)

// An Argument is a field of a struct, as its tags declare it:
//
//	operand:"[FILE]..."  its operand, as in a usage line: brackets make it optional, and dots repeat it
//	flag:"depth N"       its flag, and the word of the help that stands for the value
//	help:"walk N levels" the flag's help, and the argument's in the panel and the reference
//	arg:"new,newName"    its name in a tool, if not that of its JSON, and another that is accepted; "-" for none
//	brief:"The name."    its description in the tool's schema, which needs none
//	required:"Order#id"  it may not be empty, and this is an example
//	noun:"type name"     what an error calls it, if not by its JSON name
//	enum:"read,write"    the only words that it takes
//	default:"project"    its value if none is given
//	kind:"symbol"        what its text is; see [Kind]
//
// A field with an operand, a flag, an arg or a brief is an argument of the tool too.
// Its type is a string, an int, a bool or a list of strings. In a tool's own
// struct it may point to one, to tell an argument that is not given from zero.
type Argument struct {
	Operand                 string
	Flag, Placeholder, Help string
	// Name is empty if the tool lacks the argument.
	Name, Alias, Brief string

	Type     ArgumentType
	Kind     Kind
	Required bool
	Enum     []string
	Default  any

	noun, example string
	index         []int
}

// An ArgumentType is the JSON Schema type of an argument.
type ArgumentType string

// The types of arguments. An array holds strings, and an integer is not negative.
const (
	String  ArgumentType = "string"
	Integer ArgumentType = "integer"
	Boolean ArgumentType = "boolean"
	Array   ArgumentType = "array"
)

// A Kind tells a front end how to treat an argument's text, since a project's
// owner does not share the user's working directory.
type Kind string

// The kinds of text. Any other is passed on as it is.
const (
	// KindSymbol is a name, which may be written as File.java:31.
	KindSymbol Kind = "symbol"
	// KindFile is one of the project's files or folders.
	KindFile Kind = "file"
	// KindPath is a file that jatlas reads or writes. A client of a server may
	// name only one inside the project.
	KindPath Kind = "path"
	// KindLibrary is a jar, or Maven coordinates.
	KindLibrary Kind = "library"
	// KindCode is Java text, which a repeatable flag does not split at commas.
	KindCode Kind = "code"
)

// Arguments returns the fields of a struct, or of the one pointed to, that have
// any of the tags. Those of an embedded struct count as its own.
func Arguments(tagged any) []Argument {
	var arguments []Argument
	for _, field := range reflect.VisibleFields(reflect.Indirect(reflect.ValueOf(tagged)).Type()) {
		tag := field.Tag.Get
		a := Argument{Operand: tag("operand"), Help: tag("help"), Brief: tag("brief"), Kind: Kind(tag("kind")), example: tag("required"), index: field.Index}
		a.Flag, a.Placeholder, _ = strings.Cut(tag("flag"), " ")
		a.Required, a.noun = a.example != "", cmp.Or(tag("noun"), tag("json"))
		if tag("enum") != "" {
			a.Enum = strings.Split(tag("enum"), ",")
		}
		offered := a.Operand != "" || a.Flag != "" || a.Brief != "" || tag("arg") != ""
		if !offered && !a.Required {
			continue
		}
		if offered && tag("arg") != "-" {
			a.Name, a.Alias, _ = strings.Cut(cmp.Or(tag("arg"), tag("json")), ",")
		}
		a.Type = argumentType(field.Type)
		a.Default = a.Type.parse(tag("default"))
		arguments = append(arguments, a)
	}
	return arguments
}

func argumentType(t reflect.Type) ArgumentType {
	switch t.Kind() {
	case reflect.Pointer:
		return argumentType(t.Elem())
	case reflect.String:
		return String
	case reflect.Int:
		return Integer
	case reflect.Bool:
		return Boolean
	case reflect.Slice:
		return Array
	}
	panic("an argument cannot be of type " + t.String())
}

// parse reads the tag "default", and returns nil if there is none.
func (t ArgumentType) parse(text string) any {
	switch {
	case text == "":
		return nil
	case t == Integer:
		n, _ := strconv.Atoi(text)
		return n
	case t == Boolean:
		return text == "true"
	case t == Array:
		return strings.Split(text, ",")
	}
	return text
}

// Meaning returns the fuller of the argument's two descriptions, for people.
func (a Argument) Meaning() string {
	if a.Help == "" || len(a.Brief) >= len(a.Help) {
		return a.Brief
	}
	return strings.ToUpper(a.Help[:1]) + a.Help[1:] + "."
}

// Field returns a *string, *int, *bool or *[]string that points to the
// argument's field in the struct that target points to. A field that is itself
// a nil pointer is first given a zero to point to.
func (a Argument) Field(target any) any {
	field := reflect.ValueOf(target).Elem().FieldByIndex(a.index)
	if field.Kind() == reflect.Pointer {
		if field.IsNil() {
			field.Set(reflect.New(field.Type().Elem()))
		}
		field = field.Elem()
	}
	if a.Type == String {
		return field.Addr().Convert(reflect.TypeFor[*string]()).Interface()
	}
	return field.Addr().Interface()
}

// Set gives the argument's field a value of the argument's type.
func (a Argument) Set(target, value any) {
	reflect.ValueOf(a.Field(target)).Elem().Set(reflect.ValueOf(value))
}

// Texts points to each string that the argument's field holds.
func (a Argument) Texts(target any) (texts []*string) {
	switch field := a.Field(target).(type) {
	case *string:
		texts = append(texts, field)
	case *[]string:
		for i := range *field {
			texts = append(texts, &(*field)[i])
		}
	}
	return texts
}

// NewDraft returns a pointer to a copy of a tagged struct, whose arguments can
// then be set.
func NewDraft(preset any) any {
	draft := reflect.New(reflect.TypeOf(preset))
	draft.Elem().Set(reflect.ValueOf(preset))
	return draft.Interface()
}

// Drafted returns the question that a draft of one holds.
func Drafted(draft any) Question { return reflect.ValueOf(draft).Elem().Interface().(Question) }

// Fill sets the fields of the struct that target points to, from values by the
// names that they have in a tool.
func Fill(target any, values map[string]any) {
	for _, a := range Arguments(target) {
		if value := values[a.Name]; value != nil {
			a.Set(target, value)
		}
	}
}

// validateArguments holds a question to its tags.
func validateArguments(q Question) error {
	draft := NewDraft(q)
	for _, a := range Arguments(q) {
		if err := a.validate(draft); err != nil {
			return err
		}
	}
	return nil
}

func (a Argument) validate(draft any) error {
	if n, ok := a.Field(draft).(*int); ok {
		return notNegative(a.noun, *n)
	}
	texts := slices.DeleteFunc(a.Texts(draft), func(text *string) bool { return *text == "" })
	if a.Required && (len(texts) == 0 || strings.TrimSpace(*texts[0]) == "") {
		return notice.Bad("usage", "the "+a.noun+" is empty", "Give one, such as "+a.example+".")
	}
	if a.Enum == nil {
		return nil
	}
	for _, text := range texts {
		if err := oneOf(a.noun, *text, a.Enum...); err != nil {
			return err
		}
	}
	return nil
}

func notNegative(what string, n int) error {
	if n < 0 {
		return notice.Bad("usage", fmt.Sprintf("%s is %d", what, n), "Give 0 or more.")
	}
	return nil
}

func oneOf(what, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	err := notice.Bad("usage", fmt.Sprintf("unknown %s %q", what, value), "Use one of: "+strings.Join(allowed, ", ")+".")
	err.Candidates = slices.Clone(allowed)
	return err
}
