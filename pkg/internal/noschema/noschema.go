// Package jsonschema takes the place, through a replace line in jatlas's
// go.mod, of the library with which mcp-go can validate a tool's arguments and
// results. jatlas never turns that on: mcp reads arguments itself, and
// accepts numbers sent as strings, which their schemas forbid. But the library
// compiles five metaschemas as any program that links it starts, and that took
// longer than all the rest of a question to a daemon.
//
// Only the names that mcp-go mentions are here. Using one panics, because
// mcp-go would take an error as a reason to skip the validation in silence.
// Delete this module once the library starts lazily.
package jsonschema

import "io"

const leftOut = "JSON Schema validation is left out of jatlas; see pkg/internal/noschema"

// UnmarshalJSON panics.
func UnmarshalJSON(io.Reader) (any, error) { panic(leftOut) }

// NewCompiler panics.
func NewCompiler() Compiler { panic(leftOut) }

// Compiler has no implementation.
type Compiler interface {
	AddResource(url string, document any) error
	Compile(url string) (*Schema, error)
}

// Schema has no instances.
type Schema struct{}

// Validate panics.
func (*Schema) Validate(any) error { panic(leftOut) }

// ValidationError has no instances.
type ValidationError struct {
	error
	Causes           []*ValidationError
	InstanceLocation []string
	ErrorKind        interface{ LocalizedString(printer any) string }
}
