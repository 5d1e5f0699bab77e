package rules

import (
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
)

// MissingStatement is the rule that each method of a mapper has SQL.
const MissingStatement = "missing-statement"

func (c *checker) missingStatements() {
	for _, u := range framework.UnboundMethods(c.state.Graph) {
		id, statement := symbol.MethodID(u.Mapper.Name(), u.Method.Name(), u.Method.Descriptor()), u.Mapper.Name()+"."+u.Method.Name()
		c.Findings = append(c.Findings, Finding{
			Rule: MissingStatement, From: id, To: framework.SQLPrefix + statement, Type: u.Method.Type, Method: u.Method,
			Message: symbol.Short(id) + " has no SQL: no mapper file or annotation declares " + statement,
		})
	}
}
