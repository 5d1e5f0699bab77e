package jdtls

import "context"

// An Edit replaces the text from Start up to End. Here, unlike in a [Position], an
// offset counts the bytes of a file that is saved in UTF-8.
type Edit struct {
	Start, End int
	Text       string
}

// A Name is one use of an identifier.
type Name struct {
	Offset int
	Word   string
	// Means is the ID of a type or a member, such as "shop.Order#total(int)". For anything
	// else, such as a local variable, it starts with a space. It is "" if it is unresolved.
	Means string
	// Overrides holds the IDs of the methods that a declared method overrides.
	Overrides []string

	Declares, InImport, InDoc bool
}

// Names returns, for each file in order of position, what its uses of some words mean.
func (s *Server) Names(ctx context.Context, files, words []string) (names map[string][]Name, err error) {
	err = s.askSettled(ctx, "names", map[string]any{"files": files, "words": words}, &names)
	return names, err
}

// A Declared is the place of a method's name in its declaration.
type Declared struct {
	File   string `json:"file"`
	Offset int    `json:"offset"`
}

// A SignatureRequest asks to give a method a new header.
type SignatureRequest struct {
	// Topmost is the method that Method overrides in the end, or else Method itself.
	Method  Declared `json:"method"`
	Topmost Declared `json:"topmost"`
	Header  string   `json:"header"`
	// Defaults holds the argument that callers pass for each new parameter.
	Defaults map[string]string `json:"defaults"`
}

// A SignatureChange is what a new header takes. It may not compile.
type SignatureChange struct {
	// Mistake says what is wrong with the request, and Conflict why the code does not allow it.
	Mistake, Conflict string
	Name              string
	// Words are the names of the parameters that come or go.
	Words []string
	// ArgumentsChange says that the parameters differ in more than their names.
	ArgumentsChange bool
	Edits           map[string][]Edit
}

// ChangeSignature returns the edits to a method, its overrides and its callers.
func (s *Server) ChangeSignature(ctx context.Context, request SignatureRequest) (change SignatureChange, err error) {
	err = s.askSettled(ctx, "signature", request, &change)
	return change, err
}

// Move returns the edits to imports and qualified names that follow from moving files of
// one package to another. Their own package declarations are not among them.
func (s *Server) Move(ctx context.Context, files []string, destination string) (edits map[string][]Edit, err error) {
	err = s.askSettled(ctx, "move", map[string]any{"files": files, "destination": destination}, &edits)
	return edits, err
}

// The kinds of [Problem].
const (
	Unresolved        = "unresolved" // a simple name that means nothing
	UnknownImport     = "unknown-import"
	UnusedImport      = "unused-import"
	ReducedVisibility = "reduced-visibility" // of a method, below that of one that it overrides
	MissingSemicolon  = "semicolon"          // after End
)

// A Problem is one that may have a single safe fix.
type Problem struct {
	Kind       string
	Start, End int
	Name       string
	// Candidates are the types of an unresolved Name whose import leaves the fewest errors.
	Candidates []string
}

// Problems returns those of a file, by position.
func (s *Server) Problems(ctx context.Context, file string) (problems []Problem, err error) {
	err = s.askSettled(ctx, "repairs", file, &problems)
	return problems, err
}
