package rules

import (
	"fmt"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
)

// ProxyBypass is the rule against a call on "this" to a method that a proxy wraps.
const ProxyBypass = "proxy-bypass"

// dangling reports the names outside Java, as in XML, for classes and members that do not exist.
func (c *checker) dangling() {
	for _, d := range c.state.Graph.Model().Dangling() {
		at, _ := c.state.LocateDangling(d)
		from := at.File
		if d.Place.Method.Valid() {
			from = d.Place.Method.ID()
		} else if d.Place.Type.Valid() {
			from = d.Place.Type.Name()
		}
		c.Findings = append(c.Findings, Finding{Rule: Linkage, Message: d.Message, From: from, To: d.Name, Type: d.Place.Type, Method: d.Place.Method, At: at})
	}
}

// wiringRules are the checks of "wiring = true". Each adds its findings.
var wiringRules = []func(*checker){(*checker).missingRoutes,
	(*checker).proxyBypasses,
	(*checker).missingStatements,
}

func (c *checker) proxyBypasses() {
	for _, call := range framework.Bypasses(c.state.Graph) {
		for _, from := range c.walker.NodesFor(call.From) {
			c.Findings = append(c.Findings, Finding{
				Rule: ProxyBypass, From: from.Method.ID(), To: call.To.ID(), Type: from.Method.Type, Method: from.Method, Line: call.Line,
				Message: fmt.Sprintf("%s calls %s on this, so its %s is skipped", symbol.Short(from.Method.ID()), symbol.Short(call.To.ID()), call.Skipped),
			})
		}
	}
}
