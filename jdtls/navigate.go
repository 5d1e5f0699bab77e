package jdtls

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// A Position is a place in a file. Both numbers start at 1, and the column
// counts UTF-16 code units.
type Position struct{ Line, Column int }

// A Range runs from Start up to, but not including, End.
type Range struct{ Start, End Position }

// A Location is a range in a file. Path is empty for a place in a library.
type Location struct {
	Path string
	Range
}

func rangeOf(r protocol.Range) Range {
	return Range{
		Start: Position{int(r.Start.Line) + 1, int(r.Start.Character) + 1},
		End:   Position{int(r.End.Line) + 1, int(r.End.Character) + 1},
	}
}

func cursor(path string, at Position) protocol.TextDocumentPositionParams {
	return protocol.TextDocumentPositionParams{
		TextDocument: protocol.TextDocumentIdentifier{URI: uri.File(path)},
		Position:     protocol.Position{Line: uint32(at.Line - 1), Character: uint32(at.Column - 1)},
	}
}

// A Symbol is a type that the server knows.
type Symbol struct {
	// Name is the simple name, and Container the package and enclosing types.
	Name, Container string
	Location        Location
}

// Symbols returns the types that match query, by prefix, camel humps or "*",
// in no order. With sourceOnly, libraries are left out.
func (s *Server) Symbols(ctx context.Context, query string, sourceOnly bool) ([]Symbol, error) {
	var found []struct {
		Name      string            `json:"name"`
		Container string            `json:"containerName"`
		Location  protocol.Location `json:"location"`
	}
	err := s.call(ctx, "java/searchSymbols", map[string]any{"query": query, "sourceOnly": sourceOnly}, &found)
	var symbols []Symbol
	for _, symbol := range found {
		symbols = append(symbols, Symbol{symbol.Name, symbol.Container, Location{pathOf(symbol.Location.URI), rangeOf(symbol.Location.Range)}})
	}
	return symbols, err
}

// References returns the uses, in source files, of what is named at a position.
// The declaration is not among them.
func (s *Server) References(ctx context.Context, path string, at Position) ([]Location, error) {
	var found []protocol.Location
	err := s.call(ctx, protocol.MethodTextDocumentReferences, &protocol.ReferenceParams{TextDocumentPositionParams: cursor(path, at)}, &found)
	var uses []Location
	for _, use := range found {
		if name := pathOf(use.URI); name != "" {
			uses = append(uses, Location{name, rangeOf(use.Range)})
		}
	}
	return uses, err
}

// Hover returns the signature and documentation of what is named at a
// position, as Markdown. It is empty if nothing is named there.
func (s *Server) Hover(ctx context.Context, path string, at Position) (string, error) {
	var hover struct {
		Contents any `json:"contents"`
	}
	err := s.call(ctx, protocol.MethodTextDocumentHover, &protocol.HoverParams{TextDocumentPositionParams: cursor(path, at)}, &hover)
	return strings.TrimSpace(markdown(hover.Contents)), err
}

// markdown flattens text, a block of code, or a list of those.
func markdown(contents any) string {
	switch contents := contents.(type) {
	case string:
		return contents
	case map[string]any:
		if language, ok := contents["language"].(string); ok {
			return "```" + language + "\n" + markdown(contents["value"]) + "\n```"
		}
		return markdown(contents["value"])
	case []any:
		var parts []string
		for _, part := range contents {
			parts = append(parts, markdown(part))
		}
		return strings.Join(parts, "\n\n")
	}
	return ""
}

// A Caller is a member that calls a method.
type Caller struct {
	// Name is as in "place(Order) : void", and Type is the declaring type.
	Name, Type string
	// Location is that of the member's declaration.
	Location Location
	// Sites are its calls, in the same file.
	Sites []Range
}

// IncomingCalls returns the callers of the method that is named at a position.
func (s *Server) IncomingCalls(ctx context.Context, path string, at Position) ([]Caller, error) {
	var items []any
	params := &protocol.CallHierarchyPrepareParams{TextDocumentPositionParams: cursor(path, at)}
	if err := s.call(ctx, protocol.MethodTextDocumentPrepareCallHierarchy, params, &items); err != nil || len(items) == 0 {
		return nil, err
	}
	var calls []protocol.CallHierarchyIncomingCall
	err := s.call(ctx, protocol.MethodCallHierarchyIncomingCalls, map[string]any{"item": items[0]}, &calls)
	var callers []Caller
	for _, call := range calls {
		caller := Caller{Name: call.From.Name, Location: Location{pathOf(call.From.URI), rangeOf(call.From.Range)}}
		if call.From.Detail != nil {
			caller.Type = *call.From.Detail
		}
		for _, site := range call.FromRanges {
			caller.Sites = append(caller.Sites, rangeOf(site))
		}
		callers = append(callers, caller)
	}
	return callers, err
}
