package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"jatlas/pkg/internal/notice"
)

func badSettings(line int, message, action string) error {
	where := FileName
	if line > 0 {
		where = fmt.Sprintf("%s:%d", FileName, line)
	}
	return notice.Bad("bad-settings", where+": "+message, action)
}

// explain words the TOML decoder's error about text for the person who wrote it.
func explain(err error, text string) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		key := first.Key()
		known, _ := lookupKey(key)
		return badSettings(line, fmt.Sprintf("unknown key %q", strings.Join(key, ".")), "The keys here are "+strings.Join(known, ", ")+".")
	}
	const correct = `Correct that line. Write paths with "/".`
	message := strings.TrimPrefix(err.Error(), "toml: ")
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return badSettings(0, message, correct)
	}
	line, column := bad.Position()
	culprit := characterAt(text, line, column)
	_, typ := lookupKey(bad.Key())
	switch {
	case strings.Contains(message, "strings cannot have new lines") || strings.Contains(message, "unterminated") && strings.Contains(message, "string"):
		return badSettings(line, "a string has no closing quote", "End it with the quote that it starts with, on the same line.")
	case len(bad.Key()) > 0 && typ != nil && strings.Contains(message, "cannot "):
		// The decoder words a mismatch in terms of Go types.
		message = fmt.Sprintf("%q must be %s", strings.Join(bad.Key(), "."), describe(typ))
	case culprit > unicode.MaxASCII:
		// The decoder would name the character's first byte.
		return badSettings(line, fmt.Sprintf("%s (%U) cannot stand here", characterName(culprit), culprit),
			"Type it again: spaces, quotes and commas must be the plain ASCII ones.")
	}
	return badSettings(line, message, correct)
}

func characterName(r rune) string {
	switch {
	case unicode.IsSpace(r):
		return "a no-break or other special space"
	case !unicode.IsGraphic(r):
		return "an invisible character"
	}
	return string(r)
}

// characterAt returns the character that starts at a column of bytes, or 0.
func characterAt(text string, line, column int) rune {
	lines := strings.Split(text, "\n")
	if line < 1 || line > len(lines) || column < 1 || column > len(lines[line-1]) {
		return 0
	}
	if r, _ := utf8.DecodeRuneInString(lines[line-1][column-1:]); r != utf8.RuneError {
		return r
	}
	return 0
}

// lookupKey returns the keys of the deepest table on the way to key, and the
// type of its value if it is known.
func lookupKey(key []string) (siblings []string, typ reflect.Type) {
	typ = reflect.TypeFor[Settings]()
	for _, part := range key {
		table := typ
		if table.Kind() == reflect.Slice {
			table = table.Elem()
		}
		if table.Kind() != reflect.Struct {
			return siblings, nil
		}
		siblings, typ = nil, nil
		for field := range table.Fields() {
			if name := field.Tag.Get("toml"); name != "-" {
				siblings = append(siblings, name)
				if name == part {
					typ = field.Type
				}
			}
		}
		if typ == nil {
			break
		}
	}
	return siblings, typ
}

func describe(typ reflect.Type) string {
	switch typ {
	case reflect.TypeFor[bool]():
		return "true or false"
	case reflect.TypeFor[int]():
		return "a whole number"
	case reflect.TypeFor[string]():
		return "a string"
	case reflect.TypeFor[List]():
		return "a string or an array of strings"
	case reflect.TypeFor[[]Rule]():
		return "written [[rule]]"
	}
	return "a table"
}
